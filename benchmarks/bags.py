"""tmpi bag analyze on long bags, against what rosbags alone takes to decode the same messages."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.common import measure, print_table, scratch_folder
from support.bags import (
    EPOCH,
    driving,
    header,
    imu,
    make,
    odometry,
    plan,
    robot_messages,
    together,
    transform,
    twist,
    write_bag,
)
from support.processes import TMPI

DECODE = """
import sys, pathlib, rosbags.highlevel
with rosbags.highlevel.AnyReader([pathlib.Path(sys.argv[1])]) as reader:
    wanted = [c for c in reader.connections if c.topic != "/camera"]
    for connection, _, data in reader.messages(wanted):
        reader.deserialize(data, connection.msgtype)
"""


def messages(hours: int, camera: bool = False) -> Iterator[tuple]:
    """Yield odometry and commands at 50 Hz, and perhaps an image each second."""
    image = make(
        "sensor_msgs/Image", header(0), 480, 640, "rgb8", 0, 1920, np.zeros(921_600, np.uint8)
    )
    for topic, time, message in robot_messages(seconds=3600 * hours, rate=50):
        yield topic, time, message
        if camera and topic == "/odom" and time % 1 == 0:
            yield "/camera", time, image


def nav2_messages() -> Iterator[tuple]:
    """Yield an hour of the same, with TF, a localiser, an IMU, and a new plan each second."""
    steps = list(driving(seconds=3600, rate=50))
    track = np.array([place for _, place, _ in steps])
    turn_rates = np.diff(track[:, 2], append=track[-1, 2]) * 50
    mounts = [("base_link", "imu_link"), ("base_link", "laser")]
    yield "/tf_static", 0, together(*(transform(EPOCH, *link, 0.1, 0, 0) for link in mounts))
    for k, (time, place, command) in enumerate(steps):
        stamp, drift = EPOCH + time, 1e-4 * int(time)
        yield "/odom", time, odometry(stamp, *place)
        yield "/cmd_vel", time, twist(*command)
        yield "/tf", time, transform(stamp, "odom", "base_link", *place)
        wheels = [transform(stamp, "base_link", name, 0, 0, time) for name in ("left", "right")]
        yield "/tf", time, together(*wheels)
        if k % 5 == 0:
            yield "/tf", time, transform(stamp + 1, "map", "odom", drift, 0, 0)
        if k % 50 == 0:
            yield "/plan", time, plan(stamp, "map", np.add(track[k : k + 2500 : 5], (drift, 0, 0)))
        for later in (0, 0.01):
            yield "/imu", time + later, imu(stamp + later, turn_rates[k])


BAGS = {
    "1 h, MCAP": (partial(messages, 1), "MCAP"),
    "1 h, sqlite3": (partial(messages, 1), "SQLITE3"),
    "1 h with 3.3 GB of images": (partial(messages, 1, camera=True), "MCAP"),
    "1 h of Nav2, with TF, IMU and plans": (nav2_messages, "MCAP"),
    "10 h, MCAP": (partial(messages, 10), "MCAP"),
}


def row(name: str) -> list[str]:
    """Write a bag, and time both readers on it."""
    with scratch_folder():
        # In a child, so that its memory is not counted towards the commands started from here.
        Parallel(2)([delayed(write)(Path("bag").absolute(), name)])
        peer = measure(sys.executable, "-c", DECODE, "bag")
        ours = [measure(*TMPI, "bag", "analyze", "bag", *flags) for flags in ([], ["--json"])]
    return [
        name,
        f"{peer.seconds:.1f} s",
        *(
            f"{c.seconds:.1f} s ({c.seconds / peer.seconds:.2f}x), {c.megabytes:.0f} MB"
            for c in ours
        ),
    ]


def write(folder: Path, name: str) -> None:
    """Write one of the bags."""
    source, storage = BAGS[name]
    write_bag(folder, source(), storage)


if __name__ == "__main__":
    print_table(["bag", "rosbags alone", "with the report", "`--json`"], map(row, BAGS))
