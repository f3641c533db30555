"""What users stored with any release opens, whole. Never change the files in test/stored."""

import shutil
from pathlib import Path

import pytest

from support.rigs import OwnSimulator, following_rig, rms
from tmpi_control import load_policy, train
from tmpi_control.paths.files import read_path
from tmpi_control.paths.route import Route
from tmpi_control.runs.folder import RunFolder
from tmpi_control.runs.following import GrowingPolicy, policy_to_follow
from tmpi_control.runs.policy_file import read_policy
from tmpi_control.runs.prepare import prepare, resumes_this_robot, start_learner

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize(
    ("run", "turn_rate", "value", "episodes", "steps"),
    [
        ("format1/tmpi", -5.236, 1.6907, 3, 209),
        ("format1/sarsa_lambda", -5.236, 0.8265, 3, 141),
        ("format1/robot", -1.0, 163.0266, 2, 143),
        ("format2/robot", -1.0, 163.0457, 3, 174),
    ],
)
def test_a_learning_run_steers_resumes_and_reports(tmpi, run, turn_rate, value, episodes, steps):
    shutil.copytree(STORED / run, "run")
    policy = load_policy("run")
    assert (policy.turn_rate(0.8, 1), policy.value(0.8, 1)) == pytest.approx(
        (turn_rate, value), abs=1e-4
    )
    assert train(resume="run", episodes=1).episodes[0].episode == episodes + 1
    assert tmpi("report", "run", "--json")["runs"][0]["steps"] == steps


@pytest.mark.parametrize(
    ("run", "resumed", "repeated"),
    [
        ("format1/tmpi", (2007, 52.0988), (1697, 45.888)),
        ("format1/sarsa_lambda", (1948, 73.4458), (1693, 65.2584)),
    ],
)
def test_a_run_learns_on_as_the_release_that_made_it_did(run, resumed, repeated):
    def outcome(**start):
        training = train(episodes=20, **start)
        return training.progress.total_steps, round(training.policy.tables()["values"].sum(), 4)

    assert outcome(resume=STORED / run) == resumed
    assert outcome(config=STORED / run / "config.yaml") == repeated


def test_a_policy_to_start_from_brings_its_costs_and_its_form_of_the_equations():
    settings = prepare("learn", {"policy": STORED / "format1/tmpi"})
    assert (settings.successor, settings.td_cost) == ("policy", "sampled")
    assert (settings.offset_exponent, settings.departure_cost, settings.speed) == (2, 10, 0.4)


@pytest.mark.parametrize("version", ["format1", "format2"])
def test_a_robots_policy_follows_and_resumes_on_a_robot(version):
    run = STORED / version / "robot"
    rig = following_rig(OwnSimulator(), [(0, 0), (1, 0), (2, 0.4)], load_policy(run)).run(30)
    assert rig.arrived
    assert rms([sample.cross_track for sample in rig.samples]) < 0.002
    settings = prepare("robot", {"resume": run, "sim": True})
    assert start_learner(settings)[0].policy().model.turn.delay == pytest.approx(0.2, abs=0.03)
    assert resumes_this_robot(settings) is (version != "format1")


def test_following_on_a_real_robot_does_not_pass_a_rehearsal_off_as_its_own():
    settings = prepare("follow", {"policy": STORED / "format2/robot", "out": "run"})
    GrowingPolicy(policy_to_follow(settings), settings, RunFolder.create("follow", settings))
    resumed = prepare("robot", {"resume": "run"})
    assert (resumes_this_robot(resumed), resumed.timeout) == (False, 0.35)


def test_the_model_of_format_2_is_whole():
    estimate = load_policy(STORED / "format2/follow").estimate
    assert (estimate.model.drive.braking, estimate.ramp("turn.acceleration")) == pytest.approx(
        (0.5, 3), rel=0.06
    )
    assert (estimate.seen["speed"], 0 < estimate.uncertainty["turn.lag"] < 0.01) == (0.12, True)


@pytest.mark.parametrize(("version", "outcome"), [("format1", None), ("format2", "arrived")])
def test_a_following_run_reports(tmpi, version, outcome):
    shutil.copytree(STORED / version / "follow", "run")
    figures = tmpi("report", "run", "--json")["runs"][0]
    assert (figures["distance_m"], figures["outcome"]) == (pytest.approx(0.3, abs=0.01), outcome)


def test_a_run_of_laps_opens_with_its_laps_and_its_lesson(tmpi):
    shutil.copytree(STORED / "format2/laps", "laps")
    figures = tmpi("report", "laps", "--json")["runs"][0]
    assert [round(1e5 * lap["rms_cross_track_m"]) for lap in figures["laps"]] == [31, 31, 29]
    assert figures["final_heading_error_rad"] == -0.01813
    [lesson] = read_policy("laps").lessons
    assert lesson.is_of(Route(read_path(Path("laps/path.csv"))), 0.25)


def test_a_cars_run_opens_as_a_car(tmpi):
    shutil.copytree(STORED / "format2/car", "car")
    response = tmpi("report", "car", "--json")["runs"][0]["response"]
    assert (response["vehicle"], response["turning_radius_m"]) == (
        "car",
        pytest.approx(0.84, abs=0.01),
    )
    assert prepare("follow", {"policy": "car"}).vehicle == "car"
