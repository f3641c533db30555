import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

# Not the pythonpath option, which the pytest of Humble lacks.
sys.path.insert(0, str(Path(__file__).parent))

from plant.gazebo_robot import IS_INSTALLED, GazeboRobot
from support.processes import TMPI, Plant, stay_on_loopback

stay_on_loopback()
if worker := os.environ.get("PYTEST_XDIST_WORKER"):  # So that no test hears another's nodes.
    os.environ["ROS_DOMAIN_ID"] = str(60 + int(worker.removeprefix("gw")) % 40)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
settings.load_profile("seeded")
SLOW_FIXTURES = {"tmpi", "started", "ros", "mujoco_robot"}


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames) or "test/control/" in item.nodeid:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "ros_log"))


@pytest.fixture
def tmpi():
    """Run the command to its end, check its status, and return its output."""

    def run(*arguments, status=0):
        done = subprocess.run(
            [*TMPI, *map(str, arguments)], capture_output=True, text=True, timeout=300
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        if status:
            return done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return run


@pytest.fixture
def started():
    """Take a process, and end it with the test."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def ros():
    pytest.importorskip("rclpy", reason="needs rclpy: source ROS 2, or install the extra 'ros'")


@pytest.fixture
def tf(ros):
    pytest.importorskip("tf2_msgs", reason="needs tf2_msgs, which make test generates")


@pytest.fixture
def probe(ros):
    from support.probe import Probe

    probe = Probe()
    yield probe
    probe.close()


@pytest.fixture
def plant(ros, started):
    """Start a robot over ROS with the given habits."""
    pytest.importorskip("mujoco", reason="needs mujoco, from the extra 'dev'")
    return lambda **habits: started(Plant(**habits))


@pytest.fixture
def mujoco_robot():
    return pytest.importorskip(
        "plant.mujoco_robot", reason="needs mujoco, from the extra 'dev'"
    ).MujocoRobot


@pytest.fixture
def gazebo_robot(started):
    """Start a robot in Gazebo."""
    if not IS_INSTALLED:
        pytest.skip("needs Gazebo: run make gazebo")
    return lambda *model, **physics: started(GazeboRobot(*model, **physics))


@pytest.fixture(scope="session")
def robot_policy(tmp_path_factory):
    """Return a policy file learned on a sluggish simulated robot."""
    from support.rigs import OwnSimulator, learning_rig
    from tmpi_control.runs.policy_file import save_policy

    rig = learning_rig(OwnSimulator()).run()
    file = tmp_path_factory.mktemp("policy") / "policy.npz"
    save_policy(file, rig.learner, rig.episodes.progress, "robot")
    return file
