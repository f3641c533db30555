"""The messages that we read and write, as flat layouts with the same bytes.

With our own layouts, a bag needs no type definitions.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

ODOMETRY = "nav_msgs/msg/Odometry"
TWIST_STAMPED = "geometry_msgs/msg/TwistStamped"
ACKERMANN = "ackermann_msgs/msg/AckermannDrive"
ACKERMANN_STAMPED = "ackermann_msgs/msg/AckermannDriveStamped"
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
STATUS = "diagnostic_msgs/msg/DiagnosticStatus"
POSE_WITH_COVARIANCE = "geometry_msgs/msg/PoseWithCovarianceStamped"
IMU = "sensor_msgs/msg/Imu"
PATH = "nav_msgs/msg/Path"


def _all(kind: str, names: str) -> str:
    return "".join(f"{kind} {name}," for name in names.split())


HEADER = "int32 sec,uint32 nanosec,string frame,"
POSE_FIELDS = "x y z qx qy qz qw"
_POSE = _all("float64", POSE_FIELDS)
_TURTLE_POSE = _all("float32", "x y yaw linear_velocity angular_velocity")
_TWIST = _all("float64", "speed vy vz wx wy turn_rate")
_DRIVE = _all("float32", "steering_angle steering_angle_velocity speed acceleration jerk")
TRANSFORM = f"{HEADER}string child_frame,{_POSE}"
POSE_LAYOUTS = {
    ODOMETRY: f"{TRANSFORM}float64[78] covariances_and_twist",
    POSE_WITH_COVARIANCE: f"{HEADER}{_POSE}float64[36] covariance",
    "geometry_msgs/msg/PoseStamped": HEADER + _POSE,
    "geometry_msgs/msg/Pose": _POSE,
    "geometry_msgs/msg/Pose2D": _all("float64", "x y yaw"),
    "turtlesim/msg/Pose": _TURTLE_POSE,
    "turtlesim_msgs/msg/Pose": _TURTLE_POSE,
}
ACKERMANN_LAYOUTS = {ACKERMANN: _DRIVE, ACKERMANN_STAMPED: HEADER + _DRIVE}
COMMAND_LAYOUTS = {
    "geometry_msgs/msg/Twist": _TWIST,
    TWIST_STAMPED: HEADER + _TWIST,
    **ACKERMANN_LAYOUTS,
}
LAYOUTS = {
    **POSE_LAYOUTS,
    **COMMAND_LAYOUTS,
    IMU: f"{HEADER}float64[13] orientation_and_covariance,"
    f"{_all('float64', 'wx wy wz')}float64[9] rate_covariance,"
    f"{_all('float64', 'ax ay az')}float64[9] acceleration_covariance",
}
TWIST_IN_ODOMETRY = (36, 41)
"""Where the speed and the turn rate are in `covariances_and_twist`."""


@cache
def standard_types() -> Typestore:
    """Return the ordinary definitions of the standard messages, and of Ackermann commands."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    _define(store, ACKERMANN, _DRIVE)
    _define(store, ACKERMANN_STAMPED, "std_msgs/Header header,AckermannDrive drive")
    return store


@cache
def _flat_types(message_type: str) -> Typestore:
    store = get_typestore(Stores.EMPTY)
    _define(store, message_type, LAYOUTS[message_type])
    return store


def _define(store: Typestore, message_type: str, layout: str) -> None:
    store.register(get_types_from_msg(layout.replace(",", "\n"), message_type))


def in_ros1(layout: str) -> str:
    """Return a layout with the sequence number that ROS 1 has in its headers."""
    return f"uint32 seq,{layout}" if layout.startswith(HEADER) else layout


def decode_status(data: bytes, *, ros1: bool) -> Any:
    """Return a diagnostic_msgs/DiagnosticStatus."""
    store = standard_types()
    return (store.deserialize_ros1 if ros1 else store.deserialize_cdr)(data, STATUS)


def encode(message_type: str, *fields: Any) -> bytes:
    """Return the bytes of a message with these values, in the order of its flat layout."""
    store = standard_types() if message_type == STATUS else _flat_types(message_type)
    return bytes(store.serialize_cdr(store.types[message_type](*fields), message_type))
