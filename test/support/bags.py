"""Bags written by rosbags from the standard message definitions, apart from our own writer."""

import math
import random
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
from rosbags import rosbag1
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

EPOCH = 1_700_000_000
PUBLIC = Path(__file__).parents[3] / "shared" / "bags"
TURTLE_POSE = "x y theta linear_velocity angular_velocity"
DRIVE = "steering_angle steering_angle_velocity speed acceleration jerk"
DEFINITIONS = {
    **{
        name: "\n".join(f"float32 {field}" for field in names.split())
        for name, names in [
            ("turtlesim/msg/Pose", TURTLE_POSE),
            ("turtlesim_msgs/msg/Pose", TURTLE_POSE),
            ("ackermann_msgs/msg/AckermannDrive", DRIVE),
        ]
    },
    "ackermann_msgs/msg/AckermannDriveStamped": "std_msgs/Header header\nAckermannDrive drive",
    "tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms",
}


def store_of(distribution):
    store = get_typestore(distribution)
    for name, definition in DEFINITIONS.items():
        if name not in store.types:
            store.register(get_types_from_msg(definition, name))
    return store


STORE = store_of(Stores.ROS2_HUMBLE)


def make(name, *values):
    return STORE.types[name.replace("/", "/msg/")](*values)


def header(stamp, frame="odom"):
    time = make("builtin_interfaces/Time", *divmod(round(stamp * 1e9), 10**9))
    return make("std_msgs/Header", time, frame)


def pose(x, y, yaw):
    quaternion = make("geometry_msgs/Quaternion", 0, 0, math.sin(yaw / 2), math.cos(yaw / 2))
    return make("geometry_msgs/Pose", make("geometry_msgs/Point", x, y, 0), quaternion)


def twist(speed, turn_rate):
    vectors = (
        make("geometry_msgs/Vector3", speed, 0, 0),
        make("geometry_msgs/Vector3", 0, 0, turn_rate),
    )
    return make("geometry_msgs/Twist", *vectors)


def odometry(stamp, x, y, yaw):
    return make(
        "nav_msgs/Odometry",
        header(stamp),
        "base_link",
        make("geometry_msgs/PoseWithCovariance", pose(x, y, yaw), np.zeros(36)),
        make("geometry_msgs/TwistWithCovariance", twist(0, 140), np.zeros(36)),
    )


def imu(stamp, turn_rate, frame="imu_link", up=(0, 0, 1)):
    """Return the reading of an IMU in whose frame the robot's up axis is `up`."""
    return make(
        "sensor_msgs/Imu",
        header(stamp, frame),
        pose(0, 0, 0).orientation,
        np.zeros(9),
        make("geometry_msgs/Vector3", *(turn_rate * part for part in up)),
        np.zeros(9),
        make("geometry_msgs/Vector3", *(9.81 * part for part in up)),
        np.zeros(9),
    )


def plan(stamp, frame, poses):
    """Return a path through rows of x, y and yaw."""
    head = header(stamp, frame)
    return make(
        "nav_msgs/Path", head, [make("geometry_msgs/PoseStamped", head, pose(*p)) for p in poses]
    )


def ackermann(speed, steering_angle, stamp=None):
    drive = make("ackermann_msgs/AckermannDrive", steering_angle, 0, speed, 0, 0)
    if stamp is None:
        return drive
    return make("ackermann_msgs/AckermannDriveStamped", header(stamp, "base_link"), drive)


def driving(seconds=30, rate=20, steers=True, delay=0.2, gain=0.8):
    """Yield time, pose and command for a robot with a pure delay, at 0.2 m/s."""
    chance, commands, (x, y, yaw) = random.Random(1), [], (0.0, 0.0, 0.0)
    for k in range(seconds * rate):
        is_new = steers and k % rate == 0
        commands.append(chance.uniform(-1, 1) if is_new else commands[-1] if commands else 0.0)
        yield k / rate, (x, y, yaw), (0.2, commands[-1])
        if (obeyed := k - round(delay * rate)) >= 0:
            turn = gain * commands[obeyed] / rate
            x += 0.2 / rate * math.cos(yaw + turn / 2)
            y += 0.2 / rate * math.sin(yaw + turn / 2)
            yaw += turn


def robot_messages(prefix="", stamp=lambda time: EPOCH + time, **how):
    """Yield topic, time of receipt and message."""
    for time, place, command in driving(**how):
        yield f"{prefix}/odom", time, odometry(stamp(time), *place)
        yield f"{prefix}/cmd_vel", time, twist(*command)


def transform(stamp, parent, child, x, y, yaw):
    shift = make("geometry_msgs/Vector3", x, y, 0)
    link = make("geometry_msgs/Transform", shift, pose(x, y, yaw).orientation)
    return make(
        "tf2_msgs/TFMessage",
        [make("geometry_msgs/TransformStamped", header(stamp, parent), child, link)],
    )


def together(*transforms):
    """Return one message with the links of several."""
    return make("tf2_msgs/TFMessage", [link for each in transforms for link in each.transforms])


def write_bag(folder, messages, storage="MCAP", compression=None):
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin[storage])
    if compression:
        writer.set_compression(*compression)
    with writer:
        connections = {}
        for topic, time, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
            writer.write(
                connections[topic],
                EPOCH * 10**9 + round(time * 1e9),
                STORE.serialize_cdr(message, kind),
            )
    return folder


def write_ros1_bag(file, messages):
    store = store_of(Stores.ROS1_NOETIC)

    def converted(value):
        if not is_dataclass(value):
            return [converted(each) for each in value] if isinstance(value, list) else value
        kind = store.types[value.__msgtype__]
        names = [field.name for field in fields(kind) if field.name != "__msgtype__"]
        return kind(*(7 if name == "seq" else converted(getattr(value, name)) for name in names))

    with rosbag1.Writer(file) as writer:
        connections = {}
        for topic, time, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            data = store.serialize_ros1(converted(message), kind)
            writer.write(connections[topic], EPOCH * 10**9 + round(time * 1e9), data)
    return file
