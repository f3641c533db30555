"""tmpi path."""

import math
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rosbags", reason="needs the extra 'bags'")

from plant.localiser import Localiser
from support.bags import EPOCH, odometry, transform, write_bag
from support.courses import track_error
from tmpi_control.geometry import Pose, along_arc
from tmpi_control.paths.files import read_path

MOVES = (
    [(0, 0)] * 40 + [(0.01, 0.01)] * 200 + [(0, 0)] * 100 + [(-0.01, 0.005)] * 80 + [(0, 0.02)] * 30
)


def drive(prefix="", relocalised_at=None):
    """Return the messages of a robot whose odometry overstates its turns, and its true poses."""
    truth, odom, localiser, messages, track = Pose(4, 2, 1), Pose(0, 0, 0), Localiser(), [], []
    for k, (distance, turn) in enumerate(MOVES):
        truth, odom = along_arc(truth, distance, turn), along_arc(odom, distance, 1.1 * turn)
        x, y, yaw = localiser.update(odom, truth)
        # Until the user has set the first pose, the localiser is anywhere.
        x += 9 * (k < 20) + (relocalised_at is not None and k > relocalised_at)
        time = k / 20
        messages += [
            (f"{prefix}/odom", time, odometry(EPOCH + time, *odom)),
            (f"{prefix}/tf", time, transform(EPOCH + time + 1, "map", "odom", x, y, yaw)),
        ]
        track.append(truth)
    return messages, np.array(track)


def test_a_drive_becomes_a_route_in_its_own_robots_map(tmpi):
    messages, truth = drive("/robot1")
    write_bag("bag", [("/tf", 0, transform(EPOCH, "map", "odom", 50, 0, 0)), *messages])
    figures = tmpi("path", "bag", "--out=route.csv", "--json")
    assert (figures["length_m"], figures["frame"]) == (pytest.approx(2.8, abs=0.04), "map")
    assert tmpi("path", "route.csv", "--json") == figures | {
        "final_yaw_rad": pytest.approx(figures["final_yaw_rad"], abs=1e-5)
    }
    route = read_path(Path("route.csv"))
    assert track_error(route.points, truth[:, :2]) < 0.002
    assert route.reversed_way(route.along[-1:]) == pytest.approx(0.8, abs=0.04)
    assert math.remainder(route.final_yaw - truth[-1, 2], math.tau) == pytest.approx(0, abs=0.03)
    assert "never overwritten" in tmpi("path", "bag", "--out=route.csv", status=2)


def test_without_a_map_the_route_is_the_odometrys(tmpi):
    write_bag("bag", drive()[0][::2])
    assert "in the odometry frame" in tmpi("path", "bag", "--out=route.csv")
    assert Path("route.csv").read_text().startswith("x,y,yaw\n0.0,0.0,0.0\n")
    assert "from 'odom' to 'map'" in tmpi("path", "bag", "--path-frame=map", status=2)


def test_what_is_no_route_is_refused(tmpi):
    write_bag("moved", drive(relocalised_at=150)[0])
    assert "s its localiser moves the robot" in tmpi("path", "moved", status=2)
    write_bag("standing", drive()[0][:60])
    assert "did not drive" in tmpi("path", "standing", status=2)


def test_a_drive_that_is_only_in_tf_gives_the_same_route(tmpi):
    def as_link(topic, time, message):
        if topic == "/tf":
            return topic, time, message
        return "/tf", time, transform(EPOCH + time, "odom", "base_link", *pose_in(message))

    messages = drive()[0]
    write_bag("both", messages)
    write_bag("tf", [as_link(*message) for message in messages])
    routes = []
    for name in ("both", "tf"):
        tmpi("path", name, f"--out={name}.csv")
        routes.append(read_path(Path(f"{name}.csv")).points)
    assert routes[1] == pytest.approx(routes[0])


def pose_in(message):
    position, turn = message.pose.pose.position, message.pose.pose.orientation
    return position.x, position.y, 2 * math.atan2(turn.z, turn.w)
