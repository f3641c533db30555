"""Conversions between ROS messages and our own types, in pairs."""

from __future__ import annotations

import json
from pkgutil import resolve_name
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Pose as PoseMessage
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from nav_msgs.msg import Path as PathMessage
from std_msgs.msg import String

from tmpi_control.errors import InputError
from tmpi_control.geometry import (
    Command,
    Pose,
    quaternion_of,
    steering_angle_of,
    turn_rate_of,
    yaw_of,
)
from tmpi_control.paths.files import checked_frame
from tmpi_control.paths.headings import without_unset_headings
from tmpi_control.paths.path import Path
from tmpi_control.runs.records import EPISODE_STATUS_NAME, EpisodeRecord


def optional_type(name: str) -> Any:
    """Return a message class, named as module:Class, or None if its package is not installed."""
    try:
        return resolve_name(name)
    except ModuleNotFoundError:
        return None


AckermannDriveStamped = optional_type("ackermann_msgs.msg:AckermannDriveStamped")
NO_ACKERMANN = "the package ackermann_msgs is not installed"
COMMAND_TYPES = {"twist": Twist, "twist_stamped": TwistStamped}
"""Those that are installed, by their `cmd_type`."""
if AckermannDriveStamped:
    COMMAND_TYPES["ackermann"] = AckermannDriveStamped


def pack(*records: tuple[Any, ...]) -> String:
    """Return named tuples as a message from one of our nodes to another."""
    return String(data=json.dumps(records))


def unpack(message: String, *kinds: type) -> list[Any]:
    """Return the named tuples of these kinds that `pack` was given."""
    return [kind(*values) for kind, values in zip(kinds, json.loads(message.data), strict=True)]


def type_name(message_type: type) -> str:
    """Return the name by which the ROS graph knows a message class."""
    return f"{message_type.__module__.partition('.')[0]}/msg/{message_type.__name__}"


def stamp_to_ns(stamp: Time) -> int:
    """Return a stamp in nanoseconds."""
    return int(stamp.sec * 10**9 + stamp.nanosec)


def set_stamp(stamp: Time, nanoseconds: int) -> None:
    """Set a stamp. Messages are filled in place, because making one is slow in rclpy."""
    stamp.sec, stamp.nanosec = divmod(nanoseconds, 10**9)


def message_to_pose(message: PoseMessage) -> Pose:
    """Return the pose in the plane; it has a NaN if the message is unusable."""
    position, q = message.position, message.orientation
    return Pose(position.x, position.y, yaw_of(q.x, q.y, q.z, q.w))


def set_pose(message: PoseMessage, pose: Pose) -> None:
    """Set the pose in the plane."""
    message.position.x, message.position.y = pose.x, pose.y
    message.orientation.z, message.orientation.w = quaternion_of(pose.yaw)


def odometry_to_pose(message: Odometry) -> Pose:
    """Return the robot's pose."""
    return message_to_pose(message.pose.pose)


def set_odometry(message: Odometry, pose: Pose, velocity: Command) -> None:
    """Set the pose and the twist."""
    set_pose(message.pose.pose, pose)
    set_twist(message.twist.twist, velocity)


def command_to_message(command: Command, message_type: type) -> Any:
    """Return a message of one of the `COMMAND_TYPES`, with the values that will arrive."""
    message = message_type()
    if message_type is AckermannDriveStamped:
        rounded = np.array([command.speed, steering_angle_of(command)], np.float32)
        message.drive.speed, message.drive.steering_angle = rounded.tolist()
    else:
        set_twist(message.twist if message_type is TwistStamped else message, command)
    return message


def message_to_command(message: Any) -> Command:
    """Return the speed and turn rate in a message of one of the `COMMAND_TYPES`."""
    if type(message) is AckermannDriveStamped:
        speed, angle = message.drive.speed, message.drive.steering_angle
        return Command(speed, float(turn_rate_of(speed, angle)))
    twist = message.twist if isinstance(message, TwistStamped) else message
    return Command(twist.linear.x, twist.angular.z)


def set_twist(twist: Twist, command: Command) -> None:
    """Set the speed and turn rate."""
    twist.linear.x, twist.angular.z = float(command.speed), float(command.turn_rate)


def status_to_record(message: DiagnosticStatus) -> EpisodeRecord:
    """Return the episode that a message announces."""
    return EpisodeRecord.parse({pair.key: pair.value for pair in message.values})


def record_to_status(record: EpisodeRecord) -> DiagnosticStatus:
    """Return the message that announces an episode."""
    values = [KeyValue(key=key, value=str(value)) for key, value in record._asdict().items()]
    return DiagnosticStatus(name=EPISODE_STATUS_NAME, message=record.outcome, values=values)


def message_to_path(message: PathMessage, *, identity_heading: bool) -> Path | None:
    """Return the path, with only the headings that were set, or None for an empty one."""
    frames = {message.header.frame_id, *(pose.header.frame_id for pose in message.poses)}
    frames = {frame.lstrip("/") for frame in frames} - {""}
    if len(frames) > 1:
        raise InputError(f"the path has poses in several frames: {', '.join(sorted(frames))}")
    if not message.poses:
        return None
    poses = np.array([message_to_pose(stamped.pose) for stamped in message.poses])
    poses = without_unset_headings(poses, identity_heading=identity_heading)
    return Path.through(poses, checked_frame("".join(frames)))
