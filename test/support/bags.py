"""Bags written by rosbags from the standard message definitions, apart from our own writer."""

import math
import random

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_HUMBLE)
EPOCH = 1_700_000_000


def make(name, *fields):
    return STORE.types[name.replace("/", "/msg/")](*fields)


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
