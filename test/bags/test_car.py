"""The bag commands on a car."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rosbags", reason="needs the extra 'bags'")

from support import bags
from support.rigs import OwnSimulator
from support.their_driving import Recorded
from tmpi_control import load_policy


def recorded(*, by_angle, steering):
    """Return a bag of a car with a wheelbase of 0.33 m, and a limit of 0.42 rad."""
    kind = "ackermann" if by_angle else "twist"
    drive = Recorded(OwnSimulator(vehicle="car", cmd_type=kind, sim_gain=1, sim_acceleration=1))
    random = np.random.default_rng(0)
    for _ in range(40):
        speed = random.uniform(0.3, 1.5)
        drive.hold(speed, speed * random.uniform(-steering, steering), 1)

    def as_sent(topic, time, message):
        if by_angle and topic == "/cmd_vel":
            speed = message.linear.x
            return "/drive", time, bags.ackermann(speed, math.atan(message.angular.z / speed))
        return topic, time, message

    return bags.write_bag(Path("bag"), (as_sent(*each) for each in drive.messages()))


def test_steering_angles_make_it_a_car(tmpi):
    bag = recorded(by_angle=True, steering=0.4)
    figures = tmpi("bag", "analyze", bag, "--json")
    assert (figures["findings"], figures["response"]["vehicle"]) == ([], "car")
    assert "a wheelbase of 0.33 m" in tmpi("bag", "analyze", bag)
    policy = tmpi("bag", "learn", bag, "--json")["policy"]
    assert load_policy(policy).model.turn.gain == pytest.approx(1 / 0.33, rel=0.02)
    assert tmpi("bag", "replay", bag, f"--policy={policy}", "--json")["compared"] > 200


def test_a_car_that_takes_twists_shows_its_turning_circle(tmpi):
    figures = tmpi(
        "bag", "analyze", recorded(by_angle=False, steering=2.5), "--vehicle=car", "--json"
    )
    [finding] = figures["findings"]
    assert "The steering saturates at 0.74 m of turning radius" in finding["headline"]
    assert figures["config"]["nav2_mppi_controller"]["min_turning_r"] == 0.74


def test_a_cars_run_folder_says_what_it_is(tmpi):
    shutil.copytree(Path(__file__).parents[1] / "stored/format2/car", "run")
    recorded(by_angle=False, steering=1).rename("run/bag")
    assert tmpi("bag", "analyze", "run", "--json")["response"]["vehicle"] == "car"
