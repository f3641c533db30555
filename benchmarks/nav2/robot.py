"""The test robot with all else that Nav2 needs: a clock, TF, a localiser, a map and a laser."""

import math

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from benchmarks.nav2 import room
from plant.localiser import Localiser
from plant.node import Driver, main, set_stamp, transform_message

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class LocalisedDriver(Driver):
    """Drives in the room if the option `in_room` is set, and otherwise in the open."""

    def __init__(self, options, robot):
        super().__init__(options | {"obstacle": math.inf, "map": (0, 0, 0)}, robot)
        self.localiser = Localiser()
        self.clock = self.create_publisher(Clock, "/clock", 1)
        fixed = transform_message("base_footprint", "base_link", 0, 0, 0)
        fixed.transforms += transform_message("base_link", "base_scan", 0, 0, 0).transforms
        fixed.transforms[1].transform.translation.z = 0.17
        self.create_publisher(TFMessage, "tf_static", LATCHED).publish(fixed)
        self.laser_frame = "base_scan"
        self.create_publisher(OccupancyGrid, "map", LATCHED).publish(_map())

    def ranges(self):
        """Return what the laser sees."""
        if self.options["in_room"]:
            return room.ranges_from(*self.robot.true_pose()).tolist()
        return [math.inf] * 360

    def publish_odometry(self):
        """Publish the time, and the pose on TF too."""
        now, pose = Clock(), self.robot.sensed_pose()
        set_stamp(now.clock, self.now())
        message = transform_message("odom", "base_footprint", *pose)
        message.transforms[0].header.stamp = now.clock
        self.options["map"] = self.localiser.update(pose, self.robot.true_pose())
        self.clock.publish(now)
        self.tf.publish(message)
        super().publish_odometry()

    def velocity(self):
        """Return the true rates of the wheels' odometry, which Nav2's controllers rely on."""
        now = self.robot.sensed_pose()
        (x, y, yaw), self.before = getattr(self, "before", now), now
        ahead = (now[0] - x) * math.cos(yaw) + (now[1] - y) * math.sin(yaw)
        return ahead * self.options["rate"], math.remainder(now[2] - yaw, math.tau) * self.options[
            "rate"
        ]


def _map():
    edge = room.HALF_WIDTH + 0.2
    centres = np.arange(-edge + room.CELL / 2, edge, room.CELL)
    grid = OccupancyGrid()
    grid.header.frame_id, info = "map", grid.info
    info.resolution, info.width, info.height = room.CELL, len(centres), len(centres)
    info.origin.position.x = info.origin.position.y = -edge
    grid.data = (100 * (room.clearance(centres + 1j * centres[:, None]) < 0)).ravel().tolist()
    return grid


if __name__ == "__main__":
    main(LocalisedDriver)
