"""The test robot with all else that Nav2 needs: a clock, TF, a localiser, a map and a laser."""

import math

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from benchmarks.nav2 import room
from plant.laser import Laser
from plant.localiser import Localiser
from plant.node import Driver, main, set_stamp, transform_message

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
WAFFLES_LASER = Laser(mounting=(-0.064, 0, 0), rate=5, noise=0.01, range_max=20)


class LocalisedDriver(Driver):
    """Drives on the option `floor`, among `boxes` that its map lacks.

    It is localised exactly, unless `amcl` is set: its laser then has the Waffle's rate and noise.
    """

    def __init__(self, options, robot):
        super().__init__({"amcl": False, "boxes": [], **options}, robot)
        self.localiser, self.random = Localiser(), np.random.default_rng(0)
        self.mapped = room.MAPS[options["floor"]]
        self.laser = WAFFLES_LASER if self.options["amcl"] else Laser(rate=20, range_max=20)
        self.clock = self.create_publisher(Clock, "/clock", 1)
        self.scan = self.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
        self.tf = self.create_publisher(TFMessage, "tf", 10)
        fixed = transform_message("base_footprint", "base_link", 0, 0, 0)
        fixed.transforms += transform_message(
            "base_link", "base_scan", *self.laser.mounting
        ).transforms
        fixed.transforms[1].transform.translation.z = 0.17
        self.create_publisher(TFMessage, "tf_static", LATCHED).publish(fixed)
        self.create_publisher(OccupancyGrid, "map", LATCHED).publish(_map(self.mapped))

    def publish_scan(self):
        """Publish what the laser sees."""
        laser, poses = self.laser, np.tile(self.robot.true_pose(), (self.laser.rays, 1))
        ranges = laser.scan(
            room.with_boxes(self.mapped, self.options["boxes"]), poses, self.random
        )[0]
        scan = LaserScan(ranges=ranges.tolist(), range_min=0.05, range_max=float(laser.range_max))
        scan.angle_min, scan.angle_max = laser.bearings[[0, -1]].tolist()
        scan.angle_increment, scan.header.frame_id = laser.field / laser.rays, "base_scan"
        set_stamp(scan.header.stamp, self.now())
        self.scan.publish(scan)

    def publish_odometry(self):
        """Publish the time, and the pose on TF too."""
        now, pose = Clock(), self.robot.sensed_pose()
        set_stamp(now.clock, self.now())
        message = transform_message("odom", "base_footprint", *pose)
        message.transforms[0].header.stamp = now.clock
        if not self.options["amcl"]:
            self.options["map"] = self.localiser.update(pose, self.robot.true_pose())
        self.clock.publish(now)
        self.tf.publish(message)
        super().publish_odometry()
        if round(self.robot.time * 20) % round(20 / self.laser.rate) == 0:
            self.publish_scan()

    def velocity(self):
        """Return the true rates of the wheels' odometry, which Nav2's controllers rely on."""
        now = self.robot.sensed_pose()
        (x, y, yaw), self.before = getattr(self, "before", now), now
        ahead = (now[0] - x) * math.cos(yaw) + (now[1] - y) * math.sin(yaw)
        return ahead * self.options["rate"], math.remainder(now[2] - yaw, math.tau) * self.options[
            "rate"
        ]


def _map(world):
    grid, cells = OccupancyGrid(), room.occupancy(world)
    grid.header.frame_id, info = "map", grid.info
    info.resolution, info.width, info.height = room.CELL, len(cells), len(cells)
    info.origin.position.x = info.origin.position.y = -room.CELL * len(cells) / 2
    grid.data = (100 * cells).ravel().tolist()
    return grid


if __name__ == "__main__":
    main(LocalisedDriver)
