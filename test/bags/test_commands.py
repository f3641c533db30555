"""tmpi bag analyze, learn and replay, on our own bags and on public ones."""

import json
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rosbags", reason="needs the extra 'bags'")

from support.bags import robot_messages, write_bag
from support.processes import episode_rows
from support.rigs import OwnSimulator, following_rig, rms
from tmpi_control import load_policy
from tmpi_control.bags.driving import fit_recordings
from tmpi_control.bags.recording import read_recording
from tmpi_control.runs.prepare import prepare
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.motion import TURN, PooledMotion

PUBLIC = Path(__file__).parents[3] / "shared" / "bags"
EXPECTED = json.loads((PUBLIC / "expected.json").read_text()) if PUBLIC.exists() else {}
WITHOUT_PUBLIC_BAGS = pytest.param(
    "public", marks=pytest.mark.skip(reason="needs the public bags, in ../shared/bags")
)


def as_a_pure_delay(bag):
    """Return the delay that best mimics our model: the independent fit knows of no ramps."""
    estimate, drives = fit_recordings([read_recording(bag)])
    motion = PooledMotion(drives)
    ours = motion.predict(estimate.model)[TURN]

    def likeness(delay):
        theirs = motion.predict(VehicleModel.of({"turn.dead_time": delay}))[TURN]
        return np.corrcoef(ours, theirs)[0, 1]

    return max(np.arange(0, 1, 0.01), key=likeness)


@pytest.mark.parametrize("name", list(EXPECTED) or [WITHOUT_PUBLIC_BAGS])
def test_public_bags_match_their_independent_figures(tmpi, name):
    expected = dict(EXPECTED[name] or {})
    if not expected:
        assert "has no odometry or pose messages. It has:\n  " in tmpi(
            "bag", "analyze", PUBLIC / name, status=2
        )
        return
    figures, response = (
        tmpi("bag", "analyze", PUBLIC / name, "--json"),
        expected.pop("response", None),
    )
    assert {key: figures[key] for key in expected} == pytest.approx(expected, abs=0.06)
    assert figures["complete"]
    ours = figures["response"] and {
        key: figures["response"][key] for key in ("delay_s", "turn_gain")
    }
    if ours and figures["response"]["turn_acceleration_rad_s2"]:
        ours["delay_s"] = as_a_pure_delay(PUBLIC / name)
    assert ours == (response and pytest.approx(response, abs=0.08))


def test_errors_against_a_line_and_a_path(tmpi):
    write_bag(Path("bag"), robot_messages(steers=False))
    Path("path.csv").write_text("x,y\n-1,0.25\n9,0.25\n")
    for reference in (["--line", 0, 0.25, 0], ["--path=path.csv"]):
        errors = tmpi("bag", "analyze", "bag", *reference, "--json")["errors"]
        assert (errors["rms_cross_track_m"], errors["max_heading_rad"]) == (0.25, 0)
    output = tmpi("bag", "analyze", "bag", "--path=path.csv", "--out=seen")
    assert "cannot tell how the robot answers commands: there is too little steering" in output
    assert Path("seen/report.html").read_text().count("<img") == 6


def test_a_policy_from_a_bag_starts_a_robot_and_follows_a_path(tmpi):
    write_bag(Path("bag"), robot_messages())
    policy = tmpi("bag", "learn", "bag", "--json")["policy"]
    assert prepare("robot", {"policy": policy}).algorithm == "tmpi_pooled"
    robot = OwnSimulator(sim_delay=0.2, sim_lag=0, sim_gain=0.8)
    rig = following_rig(robot, [(0, 0), (1, 0), (2, 0.4)], load_policy(policy)).run(30)
    assert rig.loop.done
    assert rms([sample.cross_track for sample in rig.samples]) < 0.002
    replayed = tmpi("bag", "replay", "bag", f"--policy={policy}", "--out=replay", "--json")
    assert replayed["compared"] > 250
    assert replayed["rms_difference_rad_s"] < 0.35
    assert Path("replay/commands.csv").exists()


def test_a_bag_without_steering_is_refused_with_what_to_record(tmpi):
    write_bag(Path("bag"), robot_messages(steers=False))
    assert "too little steering. Record the odometry" in tmpi("bag", "learn", "bag", status=2)
    assert not Path("runs").exists()


def test_our_own_bag_has_the_runs_episodes_and_replays_to_its_commands(tmpi):
    for name, episodes in (("good", 20), ("other", 1)):
        tmpi(
            "learn",
            "--no-ros",
            "--algorithm=tmpi_pooled",
            "--sim-delay=0.2",
            f"--episodes={episodes}",
            f"--seed={episodes}",
            f"--out={name}",
            *(["--sim-gain=-1"] * (name == "other")),
        )
    tmpi("learn", "--no-ros", "--resume=good", "--episodes=2", "--record", "--out=run")
    episodes = tmpi("bag", "analyze", "run", "--json")["episodes"]
    assert [{key: str(value) for key, value in e.items()} for e in episodes] == episode_rows("run")
    same, mirrored = (
        tmpi("bag", "replay", "run", f"--policy={name}", "--json") for name in ("run", "other")
    )
    assert same["compared"] == sum(episode["steps"] for episode in episodes)
    assert same["agreement"] > 0.97 > 0.8 > mirrored["agreement"]
