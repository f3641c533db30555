"""The simulator, learner and metrics nodes, as separate processes over DDS."""

import signal
import sys
from pathlib import Path

import pytest

from support.processes import TMPI, Process, episode_rows, options, unique_name
from tmpi_control.runs.policy_file import read_policy

pytestmark = pytest.mark.usefixtures("ros")


def learn(**settings):
    return Process([*TMPI, "learn", *options(**{"out": "run", "episodes": 10**6, **settings})])


def node(name, namespace, *arguments):
    return Process(
        [
            sys.executable,
            "-m",
            "tmpi_control.nodes",
            name,
            "--ros-args",
            "-r",
            f"__ns:=/{namespace}",
            *arguments,
        ]
    )


def csv_of(folder):
    return Path(folder, "episodes.csv").read_text()


@pytest.mark.parametrize("algorithm", ["tmpi", "tmpi_pooled", "sarsa_lambda"])
def test_one_seed_gives_the_same_episodes_with_and_without_ros(tmpi, algorithm):
    settings = options(algorithm=algorithm, task="tracking", episodes=25, seed=7)
    output = tmpi("learn", *settings, "--out=ros")
    tmpi("learn", "--no-ros", *settings, "--out=plain")
    assert len(episode_rows("ros")) == 25
    assert csv_of("ros") == csv_of("plain")
    assert "After 25 episodes" in output
    assert Path("ros/report.html").exists()


def test_two_runs_at_once_do_not_disturb_each_other(tmpi, started):
    runs = [started(learn(out=f"ros{seed}", seed=seed, episodes=20)) for seed in (1, 2)]
    for seed, run in enumerate(runs, 1):
        assert run.wait() == 0
        tmpi("learn", "--no-ros", *options(out=f"plain{seed}", seed=seed, episodes=20))
        assert csv_of(f"ros{seed}") == csv_of(f"plain{seed}")


@pytest.mark.parametrize("slow", ["simulator", "learner", "metrics"])
def test_a_slow_starting_node_does_not_change_the_run(tmpi, started, slow):
    run = started(learn(episodes=15))
    sleeper = run.node(slow)
    sleeper.suspend()
    if slow == "simulator":
        run.says("no odometry on")
    elif slow == "metrics":
        run.until(
            lambda: Path("run/journal.jsonl").exists() and Path("run/journal.jsonl").stat().st_size
        )
    else:
        run.until(Path("run/episodes.csv").exists)
    sleeper.resume()
    assert run.wait() == 0
    tmpi("learn", "--no-ros", "--episodes=15", "--out=plain")
    assert csv_of("run") == csv_of("plain")


def test_lost_messages_do_not_change_the_run(tmpi, started, probe):
    from geometry_msgs.msg import TwistStamped
    from nav_msgs.msg import Odometry

    near, far, lost = unique_name(), unique_name(), []

    def relay(kind, source, target):
        publisher, seen = probe.node.create_publisher(kind, target, 10), []

        def pass_on_most(message):
            seen.append(message)
            (publisher.publish if len(seen) % 9 else lost.append)(message)

        probe.node.create_subscription(kind, source, pass_on_most, 10)

    relay(Odometry, f"/{far}/odom", f"/{near}/odom")
    relay(TwistStamped, f"/{near}/cmd_vel", f"/{far}/cmd_vel")
    started(node("simulator", far))
    learner = started(node("learner", near, "-p", "episodes:=3", "-p", "out:=run"))
    probe.until(lambda: learner.popen.poll() is not None)
    tmpi("report", "run")
    tmpi("learn", "--no-ros", "--episodes=3", "--out=plain")
    assert len(lost) > 10
    assert csv_of("run") == csv_of("plain")


def test_pause_save_and_continue(started, probe):
    from diagnostic_msgs.msg import DiagnosticStatus

    namespace = unique_name()
    episodes = probe.listen(DiagnosticStatus, f"/{namespace}/episodes")
    run = started(learn(namespace=namespace))
    probe.until(lambda: episodes)
    assert probe.call(f"/{namespace}/pause").success
    saved = probe.call(f"/{namespace}/save").message
    at_pause = read_policy(saved).progress
    run.says("paused")
    probe.call(f"/{namespace}/save")
    assert read_policy(saved).progress == at_pause
    probe.call(f"/{namespace}/continue")
    run.until(lambda: len(episode_rows("run")) > at_pause.episodes)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_cleanly_and_loses_no_episode(started, number):
    run = started(learn())
    run.until(lambda: episode_rows("run"))
    run.signal_all(number)
    assert run.wait() == 0
    assert "Traceback" not in run.output
    assert len(episode_rows("run")) == read_policy("run").progress.episodes
    assert Path("run/report.html").exists()


@pytest.mark.parametrize("victim", ["simulator", "learner", "metrics"])
def test_a_dead_node_ends_the_run_with_an_error(started, victim):
    run = started(learn())
    run.until(lambda: episode_rows("run"))
    run.node(victim).kill()
    assert run.wait() == 1
    assert f"the {victim} node was killed" in run.output
    journal = Path("run/journal.jsonl").read_text().splitlines()
    assert read_policy("run").progress.episodes >= len(episode_rows("run")) == len(journal)


def test_the_nodes_end_when_their_supervisor_is_killed(started):
    run = started(learn())
    run.until(lambda: episode_rows("run"))
    run.popen.kill()
    assert run.wait() == -signal.SIGKILL
    assert len(episode_rows("run")) == read_policy("run").progress.episodes


def test_a_simulation_keeps_off_a_real_robots_topics_and_network(started, probe, monkeypatch):
    robot, namespace = unique_name(), unique_name()
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "OFF")
    run = started(learn(namespace=namespace, cmd_topic=f"/{robot}/cmd_vel"))
    probe.until(lambda: probe.node.count_publishers(f"/{namespace}/{robot}/cmd_vel"))
    assert probe.node.count_publishers(f"/{robot}/cmd_vel") == 0
    assert run.node("learner").environ()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"


def test_parameters_explain_themselves_and_take_a_whole_number_for_a_real_one(started, probe):
    from rcl_interfaces.srv import DescribeParameters, GetParameters

    namespace = unique_name()
    started(node("simulator", namespace, "-p", "speed:=1"))
    service = f"/{namespace}/simulator"
    [described] = probe.call(
        f"{service}/describe_parameters", DescribeParameters, names=["speed"]
    ).descriptors
    [value] = probe.call(f"{service}/get_parameters", GetParameters, names=["speed"]).values
    assert (described.description, described.additional_constraints) == (
        "Forward speed; in follow, its ceiling.",
        "0.01 to 5 m/s",
    )
    assert value.double_value == 1.0


def test_rviz_is_opened_on_the_shipped_view_and_may_be_closed(tmpi, monkeypatch):
    Path("rviz2").write_text('#!/bin/sh\ncp "$2" view.rviz\n')
    Path("rviz2").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=":")
    tmpi("learn", "--rviz", "--episodes=3", "--out=run")
    assert "Value: markers" in Path("view.rviz").read_text()
    assert len(episode_rows("run")) == 3


def test_a_node_refuses_a_misspelt_parameter(started):
    learner = started(node("learner", unique_name(), "-p", "episods:=3"))
    assert learner.wait() == 2
    assert "unknown setting 'episods'; did you mean 'episodes'?" in learner.output


def test_a_paced_simulation_publishes_its_clock_and_the_scene(started, probe):
    from rosgraph_msgs.msg import Clock
    from visualization_msgs.msg import MarkerArray

    namespace = unique_name()
    clock, scenes = (
        probe.listen(Clock, "/clock"),
        probe.listen(MarkerArray, f"/{namespace}/markers"),
    )
    started(learn(namespace=namespace, real_time_factor=5, publish_clock=True, use_sim_time=True))
    probe.until(lambda: clock and clock[-1].clock.sec > 2)
    probe.until(
        lambda: (
            scenes
            and {m.ns for m in scenes[-1].markers if m.points} == {"line", "goal_band", "trail"}
        )
    )
