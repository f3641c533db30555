"""The messages that we read and write, as flat types with the same bytes.

rosbags decodes a flat type several times faster than the nested original, and using our own
definitions means that a bag needs none.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

ODOMETRY = "nav_msgs/msg/Odometry"
TWIST_STAMPED = "geometry_msgs/msg/TwistStamped"
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
STATUS = "diagnostic_msgs/msg/DiagnosticStatus"

_HEADER = "int32 sec,uint32 nanosec,string frame,"
_POSE = "float64 x,float64 y,float64 z,float64 qx,float64 qy,float64 qz,float64 qw,"
_TWIST = "float64 speed,float64 vy,float64 vz,float64 wx,float64 wy,float64 turn_rate,"
POSE_LAYOUTS = {
    ODOMETRY: f"{_HEADER}string child_frame,{_POSE}float64[78] covariances_and_twist",
    "geometry_msgs/msg/PoseWithCovarianceStamped": f"{_HEADER}{_POSE}float64[36] covariance",
    "geometry_msgs/msg/PoseStamped": _HEADER + _POSE,
    "geometry_msgs/msg/Pose": _POSE,
    "geometry_msgs/msg/Pose2D": "float64 x,float64 y,float64 yaw",
}
COMMAND_LAYOUTS = {"geometry_msgs/msg/Twist": _TWIST, TWIST_STAMPED: _HEADER + _TWIST}
TWIST_IN_ODOMETRY = (36, 41)
"""Where the speed and the turn rate are in `covariances_and_twist`."""


@cache
def standard_types() -> Typestore:
    """Return the ordinary definitions of the standard messages."""
    return get_typestore(Stores.ROS2_HUMBLE)


@cache
def _flat_types(message_type: str, *, ros1: bool) -> Typestore:
    layout = (POSE_LAYOUTS | COMMAND_LAYOUTS)[message_type]
    if ros1 and layout.startswith(_HEADER):
        layout = f"uint32 seq,{layout}"
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(layout.replace(",", "\n"), message_type))
    return store


def decoder(message_type: str, *, ros1: bool) -> Any:
    """Return a function from the bytes of a message, and the name of its type, to the message."""
    store = standard_types() if message_type == STATUS else _flat_types(message_type, ros1=ros1)
    return store.deserialize_ros1 if ros1 else store.deserialize_cdr


def decode_transforms(data: bytes, *, ros1: bool) -> Any:
    """Return the links in a message on a TF topic."""
    if ros1:
        return _ros1_types().deserialize_ros1(data, TF_TYPES[0]).transforms
    message: Any = standard_types().deserialize_cdr(data, TF_TYPES[0])
    return message.transforms


@cache
def _ros1_types() -> Any:
    store = get_typestore(Stores.ROS1_NOETIC)
    store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF_TYPES[0]))
    return store


def encode(message_type: str, *fields: Any) -> bytes:
    """Return the bytes of a message with these values, in the order of its flat layout."""
    store = standard_types() if message_type == STATUS else _flat_types(message_type, ros1=False)
    return bytes(store.serialize_cdr(store.types[message_type](*fields), message_type))
