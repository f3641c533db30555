# ros2_control's ackermann_steering_controller under its usual name. The bicycle and the tricycle
# steering controller differ only in that name. Set the outline and the arena for your car.
# On Humble, unless use_stamped_vel is set, the topic ends in reference_unstamped.
/**:
  ros__parameters:
    vehicle: car
    odom_topic: ackermann_steering_controller/odometry
    cmd_topic: ackermann_steering_controller/reference
    robot_radius: 0.4
    robot_front: 1.0  # From the rear axle.
    robot_rear: 0.3
    speed: 0.5
    max_turn_rate: 0.5  # The controller does not limit the steering angle.
    arena_radius: 6.0
