"""The launch files, through the real ros2 launch."""

import shutil
import signal
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.processes import Process, episode_rows
from tmpi_control.settings import settings_of

pytestmark = pytest.mark.skipif(
    not (find_spec("launch_ros") and shutil.which("ros2")),
    reason="needs launch_ros and the ros2 command, which only a ROS 2 installation has",
)
LAUNCH = Path(__file__).parents[2] / "launch"
HURRIED = {"sim": True, "autostart": True, "real_time_factor": 4, "timeout": 1}


def launch(job, *flags, **settings):
    arguments = [f"{name}:={value}" for name, value in settings.items()]
    return Process(["ros2", "launch", *flags, LAUNCH / f"{job}.launch.py", *arguments])


def test_learn_exits_by_itself_with_the_episodes_of_no_ros(tmpi, started):
    Path("my.yaml").write_text("task: tracking\nseed: 1\nepisodes: 5\n")
    run = started(launch("learn", config="my.yaml", episodes=20, out="123E5", max_offset=1))
    assert run.wait() == 0
    tmpi("learn", "--no-ros", "--config=my.yaml", "--episodes=20", "--out=plain")
    assert len(episode_rows("plain")) == 20
    assert episode_rows("123E5") == episode_rows("plain")
    assert "After 20 episodes" in run.output


@pytest.mark.parametrize("job", ["learn", "robot", "follow"])
def test_show_args_explains_each_setting(started, job):
    run = started(launch(job, "--show-args"))
    assert run.wait() == 0
    assert all(
        f"'{s.name}'" in run.output and s.description in run.output for s in settings_of(job)
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"episods": 3}, "did you mean 'episodes'"), ({"speed": 99}, "'speed': 99 is outside")],
)
def test_a_bad_argument_starts_nothing(started, settings, message):
    run = started(launch("learn", out="run", **settings))
    assert run.wait() == 2
    assert message in run.output
    assert not Path("run").exists()


def test_a_dead_node_ends_the_launch_with_an_error(started):
    run = started(launch("learn", out="run", episodes=10**6))
    run.until(lambda: episode_rows("run"))
    run.node("simulator").kill()
    assert run.wait() == 1
    assert "the simulator node was killed" in run.output


def test_robot_and_then_follow_on_the_simulator(started):
    assert started(launch("robot", out="robot", episodes=2, **HURRIED)).wait() == 0
    Path("path.csv").write_text("0,9,0\n0.5,9,0.1\n")
    run = started(launch("follow", policy="robot", path="path.csv", path_columns="1,3", **HURRIED))
    assert run.wait() == 0
    assert "Path: 2 points over 0.51 m" in run.output
    assert "cross-track error" in run.output


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_launch_alone_stops_the_robot(plant, started, number):
    robot = plant()
    run = started(
        launch("robot", autostart=True, namespace=f"{robot.namespace}/tmpi", **robot.topics)
    )
    run.until(robot.is_driving)
    run.popen.send_signal(number)
    run.wait()
    assert robot.until(robot.is_stopped)
    assert "escalating" not in run.output


INCLUDING = """
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription
from launch_ros.actions import PushRosNamespace, SetParameter, SetRemap

def generate_launch_description():
    return LaunchDescription([GroupAction([
        PushRosNamespace("{namespace}"),
        SetRemap("cmd_vel", "{target}"),
        SetRemap("/tf", "tf"),
        SetParameter("enable_stamped_cmd_vel", True),
        SetParameter("use_sim_time", True),
        SetParameter("task", "patrol"),
        IncludeLaunchDescription("{file}", launch_arguments={arguments}),
    ])])
"""


def include(job, namespace, target, **settings):
    arguments = [(name, str(value)) for name, value in settings.items()]
    file = LAUNCH / f"{job}.launch.py"
    text = INCLUDING.format(namespace=namespace, target=target, file=file, arguments=arguments)
    Path("outer.launch.py").write_text(text)
    return Process(["ros2", "launch", "outer.launch.py"])


def test_an_including_launch_file_sets_the_namespace_remaps_and_parameters(plant, started, probe):
    from geometry_msgs.msg import Twist

    robot = plant()
    Path("path.csv").write_text("x,y\n0,0\n5,0\n")
    remapped = probe.listen(Twist, f"/{robot.namespace}/cmd_vel_nav")
    settings = {"controller": "pure_pursuit", "path": "path.csv", "out": "run"}
    started(include("follow", robot.namespace, "cmd_vel_nav", **settings))
    probe.call(f"/{robot.namespace}/tmpi/start")
    probe.until(lambda: any(command.linear.x > 0 for command in remapped))
    assert robot.furthest() < 0.01
    assert "use_sim_time: true" in Path("run/config.yaml").read_text()


def test_an_included_simulation_cannot_command_the_robot(plant, started):
    robot = plant()
    run = include("robot", robot.namespace, robot.topics["cmd_topic"], episodes=1, **HURRIED)
    assert started(run).wait() == 0
    assert all(state["command"] == [0, 0] for state in robot.states)


def test_when_all_nodes_are_killed_launch_still_stops_the_robot(plant, started):
    robot = plant()
    run = started(launch("robot", autostart=True, namespace=robot.namespace))
    run.until(robot.is_driving)
    run.kill_at_once("guard", "learner", "metrics")
    assert run.wait() == 1
    assert robot.until(robot.is_stopped)
