"""A guard that is shown scans and poses one at a time."""

from math import inf, radians

import numpy as np
from scipy.spatial.transform import Rotation

from tmpi_control.geometry import Command, Pose, along_arc
from tmpi_control.obstacles.lasers import Origin
from tmpi_control.obstacles.scan import Scan
from tmpi_control.safety.guard import Guard
from tmpi_control.settings import resolve
from tmpi_control.transforms import Transform

CENTRED = (0, 0, 0, 0)
CLEAR = np.full(360, 11.0)


def post(bearing, distance):
    ranges = CLEAR.copy()
    ranges[bearing % 360] = distance
    return ranges


def mounted(x=0, y=0, roll=0, yaw=0, height=0.2):
    quaternion = Rotation.from_euler("xyz", (roll, 0, yaw)).as_quat()
    return Transform.of(np.array([x, y, height, *quaternion]))


def show(guard, now, ranges):
    """Give a guard the scan of a laser at the robot's centre."""
    guard.saw_scan(now, Origin("scan", "laser"), Scan(ranges, 0, radians(1), 0.05), mounted())


class Watched:
    """A started guard, whose odometry and controller are always well. The robot has stood."""

    def __init__(self, may_slow=False, **settings):
        self.guard = Guard(resolve("follow", **{"speed": 0.2, **settings}), may_slow=may_slow)
        self.monitor = self.guard.monitor
        self.now, self.pose = 1.0, Pose(5.0, 3.0, 2.0)
        self.guard.start(self.now)
        self.moves(0, 0, seconds=1)

    def moves(self, speed, turn_rate, seconds, told=None):
        """Let time pass, in which the robot moves so, whatever it is `told`."""
        for _ in range(round(seconds / 0.05)):
            if told:
                self.monitor.add_command(Command(*told))
            self.now += 0.05
            self.pose = along_arc(self.pose, speed * 0.05, turn_rate * 0.05)
            self.guard.saw_odometry(self.now, self.now, self.pose)
        return self

    def sees(self, ranges, mounting=CENTRED, origin=("scan", "laser"), first=0, **header):
        header = {"range_min": 0.05, "range_max": inf, **header}
        scan = Scan(np.array(ranges, dtype=float), radians(first), radians(1), **header)
        self.guard.saw_scan(self.now, Origin(*origin), scan, mounting and mounted(*mounting))
        return self

    def keeps_seeing(self, ranges, seconds, **how):
        for _ in range(round(seconds / 0.1)):
            self.moves(0, 0, seconds=0.1).sees(ranges, **how)
        return self

    def sees_post_at(self, point):
        return self.sees(post(0, abs(point)), first=np.angle(point, deg=True))

    def allows(self, *commands):
        """Tell of each command whether all of it could be sent now."""
        return [self.monitor.check(Command(*command)).share == 1 for command in commands]

    def passes(self, command):
        self.guard.saw_odometry(self.now, self.now, self.pose)
        self.guard.request(self.now, Command(*command))
        return self.guard.output(self.now)

    def remembered(self, within=5):
        """Return the obstacles in the robot's frame."""
        points = self.monitor._near.points
        return points[abs(points) < within]
