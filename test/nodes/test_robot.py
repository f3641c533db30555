"""Learning on the MuJoCo robot, and each of the traps that real robots set."""

import os
import pty

import pytest

from support.processes import TMPI, Process, episode_rows, options, unique_name
from tmpi_control import load_policy

# Faster than real time, a busy machine's stalls look longer, so the timeout is longer too.
HURRIED = {"autostart": True, "timeout": 1.0}


def test_learns_an_unknown_robot_inside_its_arena(plant, started):
    robot = plant(speedup=3, frame=(120.0, -45.0, 2.0), physics={"delay": 0.3})
    run = started(robot.tmpi("robot", "run", **HURRIED))
    assert run.wait() == 0
    assert [row["outcome"] for row in episode_rows("run")][-3:] == ["success"] * 3
    assert robot.furthest() < 1.5
    assert robot.until(robot.is_stopped)
    turn = load_policy("run").model.turn
    assert turn.delay == pytest.approx(0.45, abs=0.06)
    assert turn.gain == pytest.approx(0.93, abs=0.04)
    assert "The robot has a delay of" in run.output


@pytest.mark.parametrize(
    "habits",
    [
        {"stamped": False, "reliable": True, "rate": 10},
        {"stamped": True, "rate": 200, "clock": 2e9},
    ],
    ids=["twist, reliable, 10 Hz", "stamped, best effort, 200 Hz, clock ahead"],
)
def test_finds_out_what_the_robot_wants(plant, started, habits):
    robot = plant(**habits)
    run = started(robot.tmpi("robot", "run", autostart=True))
    assert run.until(robot.is_driving)


def test_a_namespace_alone_finds_a_namespaced_robot(plant, started):
    robot = plant()
    run = started(
        Process(
            [
                *TMPI,
                "robot",
                "--autostart",
                "--config=turtlebot4",
                "--scan-topic=none",
                f"--namespace={robot.namespace}",
            ]
        )
    )
    assert run.until(robot.is_driving)


def test_use_sim_time_without_a_clock_does_not_leave_it_mute(plant, started):
    robot = plant()
    run = started(robot.tmpi("robot", "run", autostart=True, use_sim_time=True))
    assert run.until(robot.is_driving)


def test_nothing_moves_until_started_and_a_stop_latches(plant, started, probe):
    robot = plant()
    run = started(robot.tmpi("robot", "run", algorithm="tmpi"))
    run.says("not started")
    assert robot.stays_stopped()
    probe.call(f"/{robot.namespace}/tmpi/start")
    run.until(robot.is_driving)
    assert probe.node.count_publishers(robot.topics["cmd_topic"]) == 1
    probe.call(f"/{robot.namespace}/tmpi/stop")
    run.until(robot.is_stopped)
    assert robot.stays_stopped(2.5)
    assert episode_rows("run")[-1]["reason"] == "stopped: by the user"
    probe.call(f"/{robot.namespace}/tmpi/start")
    run.until(robot.is_driving)
    probe.call(f"/{robot.namespace}/tmpi/pause")
    assert run.until(robot.is_stopped)


def test_one_key_starts_and_any_other_stops(plant, started):
    robot, (keyboard, terminal) = plant(), pty.openpty()
    run = started(robot.tmpi("robot", "run", stdin=terminal))
    run.says("not started")
    os.write(keyboard, b"g")
    run.until(robot.is_driving)
    os.write(keyboard, b" ")
    assert run.until(robot.is_stopped)
    for end in (keyboard, terminal):
        os.close(end)


@pytest.mark.parametrize(
    ("habits", "settings", "reason"),
    [
        ({"silent": True}, {}, "no odometry on /"),
        ({"listens": False}, {}, "nobody listening on /"),
        ({"stamped": True}, {"cmd_type": "twist"}, "the wrong command type"),
        ({"frozen": True}, {}, "the robot does not move"),
        ({"mirrored": True, "speedup": 3}, HURRIED, "turns the wrong way"),
    ],
)
def test_says_what_is_wrong_in_the_log_and_on_diagnostics(
    plant, started, probe, habits, settings, reason
):
    from diagnostic_msgs.msg import DiagnosticArray

    diagnostics = probe.listen(DiagnosticArray, "/diagnostics")
    run = started(plant(**habits).tmpi("robot", "run", **{"autostart": True, **settings}))
    assert probe.until(lambda: any(reason in array.status[0].message for array in diagnostics))
    assert run.says(reason)


def test_an_odometry_reset_and_time_jumping_back_abort_one_episode(plant, started):
    robot = plant(frame=(30.0, 0.0, 1.0))
    run = started(robot.tmpi("robot", "run", autostart=True, algorithm="tmpi"))
    for fault, reason in (
        ({"frame": (0, 0, 0)}, "the odometry jumped"),
        ({"clock": 5}, "the odometry's time jumped back"),
    ):
        run.until(robot.is_driving)
        robot.inject(**fault)
        run.says(f"steps ({reason})")
        assert episode_rows("run")[-1]["outcome"] == "aborted"
        run.until(robot.is_stopped)
    assert run.until(robot.is_driving)


def test_with_one_option_it_runs_on_the_simulator_and_shows_the_arena(started, probe):
    from visualization_msgs.msg import MarkerArray

    namespace = unique_name()
    scenes = probe.listen(MarkerArray, f"/{namespace}/markers")
    settings = options(out="run", namespace=namespace, episodes=2, real_time_factor=4, **HURRIED)
    run = started(Process([*TMPI, "robot", "--sim", *settings]))
    probe.until(lambda: scenes and "arena" in {marker.ns for marker in scenes[-1].markers})
    assert run.wait() == 0
    assert episode_rows("run")[-1]["outcome"] == "success"
