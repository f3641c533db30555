"""Where a recorded robot was in the frames of its TF."""

from __future__ import annotations

import numpy as np

from tmpi_control.bags.recording import Recording
from tmpi_control.geometry import Floats, as_points, poses_placed_in
from tmpi_control.transforms import TransformTree

_SAME_PLACE_M = 0.02
_MOST_TF_LAG_S = 0.2
_SHARE_APART = 0.1
_SAMPLES = 1000


class RobotFrames:
    """A recording with its TF tree."""

    def __init__(self, recording: Recording, tree: TransformTree, base: str) -> None:
        """Take as `base` the frame whose poses were recorded, if the messages name it."""
        self.recording, self.tree = recording, tree
        self.odometry, self.base = recording.frame.lstrip("/"), base.lstrip("/")
        self._placed: dict[str, Floats] = {}
        self.has_other_odometry = bool(self.odometry and self.base) and self._tf_differs()
        """Whether TF has other poses, such as an EKF's, which are those a localiser corrects."""
        if self.odometry and self.base and len(tree.ancestry(self.base)) == 1:
            self._attach_base()

    def _tf_differs(self) -> bool:
        recording, tree, above = self.recording, self.tree, self.tree.ancestry(self.base)
        changes = tree.changes(self.odometry if self.odometry in above else above[-1], self.base)
        if not len(changes):
            return False
        first, last = np.searchsorted(recording.received, (changes.min(), changes.max()))
        numbers = np.arange(first, last - 1, 1 + (last - first) // _SAMPLES)
        if not len(numbers) or self.odometry not in above:
            return bool(len(numbers))
        in_tf = tree.poses_at(self.odometry, self.base, recording.received[numbers])
        apart = np.abs(as_points(in_tf) - as_points(recording.poses[numbers, 1:]))
        speeds = recording.distances[numbers] / max(recording.period, 1e-3)
        return bool(np.mean(apart > _SAME_PLACE_M + _MOST_TF_LAG_S * speeds) > _SHARE_APART)

    def _attach_base(self) -> None:
        """Give the tree the odometry's own link, which was not recorded in TF."""
        _, x, y, yaw = self.recording.poses.T
        values = np.column_stack([x, y, np.zeros((len(x), 3)), np.sin(yaw / 2), np.cos(yaw / 2)])
        self.tree.add_history(self.odometry, self.base, values, self.recording.received)

    def robot_in(self, frame: str) -> Floats:
        """Return rows of time, x, y and yaw in a frame, through TF as it was at each pose."""
        if frame in self._placed:
            return self._placed[frame]
        poses, received = self.recording.poses.copy(order="F"), self.recording.received
        if self.has_other_odometry and frame in self.tree.ancestry(self.base):
            poses[:, 1:] = self.tree.poses_at(frame, self.base, received)
        elif self.odometry:  # Poses without a header, such as turtlesim's, fit any frame.
            origins = self.tree.poses_at(frame, self.odometry, received)
            poses[:, 1:] = poses_placed_in(origins, poses[:, 1:])
        self._placed[frame] = poses
        return poses
