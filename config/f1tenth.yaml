# An F1TENTH car with f1tenth_system. It moves only while the joystick's RB is held.
# In f1tenth_gym_ros, set odom_topic to ego_racecar/odom. Read docs/car.md.
/**:
  ros__parameters:
    vehicle: car
    odom_topic: odom
    cmd_topic: drive
    cmd_type: ackermann
    scan_topic: scan
    robot_radius: 0.16
    robot_front: 0.46  # From the rear axle.
    robot_rear: 0.13
    speed: 0.6  # The sensorless motor stutters below about 0.5 m/s.
    max_turn_rate: 1.0
    arena_radius: 4.0
