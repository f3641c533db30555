"""A robot as a ROS process with a real driver's habits, and faults on demand.

Like a TurtleBot3 it never stops by itself, and like diff_drive_controller it drops commands with
old stamps. It prints its true state as JSON lines, and reads faults as JSON lines.
"""

import json
import math
import os
import select
import sys
import time

import rclpy
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from plant.laser import ranges_to_wall

DEFAULTS = {
    "namespace": "",
    "physics": {},  # For Gazebo's robot if it names a `model`, and otherwise for MuJoCo's.
    "stamped": True,
    "reliable": False,
    "listens": True,
    "rate": 20,
    "speedup": 1,
    "waits": False,  # Whether its time stands until it is answered, however busy we are.
    "clock": 4000.0,  # The robot's time at its start, which is far from ours.
    "frame": (0.0, 0.0, 0.0),  # Where the odometry frame puts the robot's start.
    "mirrored": False,
    "silent": False,
    "nan": False,
    "frozen": False,
    "obstacle": None,  # The range of everything ahead; None has no laser.
    "wall": None,  # Or else the x of a wall that a laser sees.
    "laser": None,  # Its x, y, roll and yaw, which are then on tf_static.
    "stale": False,  # Whether the pose is frozen while the stamps go on.
    "map": None,  # The odometry's origin in the map, which is then on tf.
}


def set_stamp(stamp, seconds):
    stamp.sec, stamp.nanosec = divmod(round(seconds * 1e9), 10**9)


def transform_message(parent, child, x, y, yaw, roll=0.0):
    from tf2_msgs.msg import TFMessage

    link = TransformStamped(child_frame_id=child)
    link.header.frame_id = parent
    place, q = link.transform.translation, link.transform.rotation
    place.x, place.y = float(x), float(y)
    (c, s), (cr, sr) = ((math.cos(angle / 2), math.sin(angle / 2)) for angle in (yaw, roll))
    q.x, q.y, q.z, q.w = c * sr, s * sr, s * cr, c * cr
    return TFMessage(transforms=[link])


class Driver(Node):
    def __init__(self, options, robot):
        super().__init__("robot", namespace=options["namespace"])
        self.options = options
        self.robot = robot
        self.command = (0.0, 0.0)
        self.odometry_sent_at = None
        self.latency = None
        self.was_answered = False
        qos = 10 if options["reliable"] else qos_profile_sensor_data
        self.odometry = self.create_publisher(Odometry, "odom", qos)
        self.reported = None
        self.laser_frame = "base_laser" if options["laser"] else "base_footprint"
        if options["laser"]:
            x, y, roll, yaw = options["laser"]
            latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            message = transform_message("base_footprint", "base_laser", x, y, yaw, roll)
            self.create_publisher(type(message), "tf_static", latched).publish(message)
        if options["map"]:
            self.tf = self.create_publisher(type(transform_message("", "", 0, 0, 0)), "tf", 10)
        if options["obstacle"] or options["wall"]:
            self.scan = self.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
        if options["listens"]:
            kind = TwistStamped if options["stamped"] else Twist
            self.create_subscription(kind, "cmd_vel", self.on_command, 10)
        self.create_timer(1 / options["rate"] / options["speedup"], self.step)

    def now(self):
        return self.options["clock"] + self.robot.time

    def on_command(self, message):
        if self.odometry_sent_at and self.latency is None:
            self.latency = time.monotonic() - self.odometry_sent_at
        if self.options["stamped"]:
            stamp = message.header.stamp
            if self.now() - (stamp.sec + stamp.nanosec / 1e9) > 0.5 * self.options["speedup"]:
                return
            message = message.twist
        self.command = (message.linear.x, message.angular.z)

    def step(self):
        options = self.options
        if select.select([sys.stdin], [], [], 0)[0]:
            lines = os.read(0, 65536).splitlines()
            if not lines:
                sys.exit()
            for line in lines:
                options.update(json.loads(line))
        is_unanswered = self.latency is None and self.was_answered
        if options["waits"] and is_unanswered and time.monotonic() < self.odometry_sent_at + 0.5:
            return
        self.was_answered = self.latency is not None
        speed, turn_rate = (0.0, 0.0) if options["frozen"] else self.command
        self.robot.command(speed, -turn_rate if options["mirrored"] else turn_rate)
        self.robot.run(1 / options["rate"])
        state = {
            "wall": time.monotonic(),
            "pose": self.robot.true_pose(),
            "sensed": self.robot.sensed_pose(),
            "command": self.command,
            "moving": bool(self.robot.is_moving()),
            "latency": self.latency,
        }
        print(json.dumps(state), flush=True)
        self.latency = None
        if options["map"]:
            # As AMCL does, it stamps the transform into the future.
            message = transform_message("map", "odom", *options["map"])
            set_stamp(message.transforms[0].header.stamp, self.now() + 1)
            self.tf.publish(message)
        if options["obstacle"] or options["wall"]:
            scan = LaserScan(angle_increment=math.radians(1), range_min=0.12, ranges=self.ranges())
            scan.header.frame_id, scan.angle_max, scan.range_max = (
                self.laser_frame,
                math.radians(359),
                12.0,
            )
            set_stamp(scan.header.stamp, self.now())
            self.scan.publish(scan)
        if not options["silent"]:
            self.publish_odometry()

    def ranges(self):
        if obstacle := self.options["obstacle"]:
            return [obstacle if k < 10 or k > 350 else math.inf for k in range(360)]
        mounting = self.options["laser"] or (0, 0, 0, 0)
        return ranges_to_wall(self.options["wall"], self.robot.true_pose(), mounting).tolist()

    def velocity(self):
        return 0.0, 140.0  # Reported rates are not to be trusted.

    def publish_odometry(self):
        if not (self.options["stale"] and self.reported):
            self.reported = self.robot.odometry()
        x, y, yaw = self.reported
        x0, y0, yaw0 = self.options["frame"]
        message = Odometry(child_frame_id="base_footprint")
        message.header.frame_id = "odom"
        set_stamp(message.header.stamp, self.now())
        position, orientation = message.pose.pose.position, message.pose.pose.orientation
        position.x = (
            math.nan if self.options["nan"] else x0 + x * math.cos(yaw0) - y * math.sin(yaw0)
        )
        position.y = y0 + x * math.sin(yaw0) + y * math.cos(yaw0)
        orientation.z, orientation.w = math.sin((yaw + yaw0) / 2), math.cos((yaw + yaw0) / 2)
        message.twist.twist.linear.x, message.twist.twist.angular.z = self.velocity()
        self.odometry_sent_at = time.monotonic()
        self.odometry.publish(message)


def make_robot(physics, rate):
    if "model" in physics:
        from plant.gazebo_robot import GazeboRobot

        return GazeboRobot(**physics, rate=rate)
    from plant.mujoco_robot import MujocoRobot

    return MujocoRobot(**physics)


def main(driver=Driver):
    options = DEFAULTS | json.loads(sys.argv[1])
    with make_robot(options["physics"], options["rate"]) as robot:
        rclpy.init()
        rclpy.spin(driver(options, robot))


if __name__ == "__main__":
    main()
