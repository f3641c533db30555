"""Faults injected into running processes. The robot here never stops by itself."""

import resource
import signal

import pytest

from tmpi_control import load_policy

FAULTS_THAT_END_THE_RUN = {
    "learner killed": (lambda run: run.node("learner").kill(), 1),
    "guard killed": (lambda run: run.node("guard").kill(), 1),
    "guard hung": (lambda run: run.node("guard").suspend(), 1),
    "guard and learner killed": (lambda run: run.kill_at_once("guard", "learner"), 1),
    "all nodes killed": (lambda run: run.kill_at_once("guard", "learner", "metrics"), 1),
    "metrics killed": (lambda run: run.node("metrics").kill(), 1),
    "supervisor killed": (lambda run: run.popen.kill(), -signal.SIGKILL),
    "SIGINT": (lambda run: run.signal_all(signal.SIGINT), 0),
    "SIGTERM": (lambda run: run.signal_all(signal.SIGTERM), 0),
    "SIGHUP": (lambda run: run.signal_all(signal.SIGHUP), 0),
    "Ctrl-Z": (lambda run: run.signal_all(signal.SIGTSTP), 0),
}


@pytest.fixture
def driving(plant, started):
    def start(habits=None, **settings):
        robot = plant(**habits or {})
        run = started(robot.tmpi("robot", "run", autostart=True, **settings))
        run.until(robot.is_driving)
        return robot, run

    return start


@pytest.mark.parametrize("fault", FAULTS_THAT_END_THE_RUN)
def test_a_fault_ends_with_a_stopped_robot_and_a_policy_that_loads(driving, fault):
    inject, status = FAULTS_THAT_END_THE_RUN[fault]
    robot, run = driving()
    inject(run)
    assert run.wait() == status
    assert run.until(robot.is_stopped)
    assert "Traceback" not in run.output
    assert load_policy("run").settings.algorithm == "tmpi_pooled"


def test_the_run_carries_on_after_a_short_hang_of_the_guard(driving):
    robot, run = driving()
    run.node("guard").suspend()
    run.until(lambda: robot.states[-1]["command"] == [0, 0])
    run.node("guard").resume()
    run.until(robot.is_stopped)
    assert run.until(robot.is_driving)


@pytest.mark.parametrize("hung", [["learner"], ["learner", "guard"]], ids=" and ".join)
def test_hung_nodes_leave_a_stopped_robot(driving, hung):
    robot, run = driving()
    for node in [run.node(name) for name in hung]:
        node.suspend()
    assert run.until(robot.is_stopped)
    assert load_policy("run")


@pytest.mark.parametrize(
    ("fault", "cure", "reason"),
    [
        ({"silent": True}, {"silent": False}, "no odometry"),
        ({"nan": True}, {"nan": False}, "no odometry"),
        ({"obstacle": 0.25}, {"obstacle": 3.0}, "an obstacle is in the way"),
    ],
)
def test_the_robot_waits_out_a_passing_fault(driving, fault, cure, reason):
    robot, run = driving({"obstacle": 3.0})
    robot.inject(**fault)
    run.says(f"[WARN] {reason}")
    run.until(robot.is_stopped)
    assert robot.stays_stopped(0.5)
    robot.inject(**cure)
    assert run.until(robot.is_driving)


def test_after_a_long_outage_it_must_be_started_again(driving):
    robot, run = driving(restart_timeout=1)
    robot.inject(silent=True)
    run.says("for too long there was no odometry")
    robot.inject(silent=False)
    run.until(robot.is_stopped)
    assert robot.stays_stopped(2.5)


def test_it_gives_way_to_another_commander(driving, probe):
    from geometry_msgs.msg import TwistStamped

    robot, run = driving()
    teleop = probe.node.create_publisher(TwistStamped, robot.topics["cmd_topic"], 1)
    probe.until(
        lambda: teleop.publish(TwistStamped()) or "another node sent a command" in run.output
    )
    run.until(robot.is_stopped)
    assert robot.stays_stopped(2.5)


def test_two_runs_in_one_namespace_stop_rather_than_steer_each_others_robot(
    driving, plant, started
):
    robot, run = driving()
    other = plant()
    second = started(
        other.tmpi("robot", "second", namespace=f"{robot.namespace}/tmpi", autostart=True)
    )
    for each in (run, second):
        each.says("another run uses the namespace")
    assert run.until(robot.is_stopped)
    assert other.furthest() < 0.01


def test_a_disk_that_takes_no_more_gives_an_error_and_a_stopped_robot(driving):
    robot, run = driving(max_steps=30, algorithm="tmpi")
    run.node("learner").rlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    assert run.wait() == 1
    assert "error: cannot write" in run.output
    assert "Traceback" not in run.output
    assert run.until(robot.is_stopped)
    assert load_policy("run")
