"""Starting the product and a robot as real processes, and waiting on conditions."""

import csv
import json
import math
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

TMPI = [sys.executable, "-m", "tmpi_control"]


def stay_on_loopback():
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_STATIC_PEERS="")
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"


def wait_until(condition, timeout=60, explain=lambda: ""):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out\n{explain()}"
        time.sleep(0.005)
    return value


def options(**settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def unique_name():
    return f"t{secrets.token_hex(4)}"


def episode_rows(folder):
    file = Path(folder, "episodes.csv")
    return list(csv.DictReader(file.read_text().splitlines())) if file.exists() else []


class Process:
    """A command in a process group of its own, with its output collected."""

    def __init__(self, command, stdin=subprocess.DEVNULL, **popen):
        self.popen = subprocess.Popen(
            list(map(str, command)),
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **popen,
        )
        self.lines = []
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        with self.popen.stdout as output:
            for line in output:
                self.lines.append(line)

    @property
    def output(self):
        return "".join(self.lines)

    def until(self, condition, timeout=60):
        return wait_until(condition, timeout, lambda: self.output[-3000:])

    def says(self, text):
        return self.until(lambda: text in self.output)

    def node(self, name):
        def find():
            for child in psutil.Process(self.popen.pid).children(recursive=True):
                with suppress(psutil.Error):
                    if f"tmpi_control.nodes {name} " in " ".join(child.cmdline()):
                        return child
            return None

        return self.until(find)

    def kill_at_once(self, *names):
        nodes = [self.node(name) for name in names]
        for node in nodes:
            node.suspend()
        for node in nodes:
            node.kill()

    def signal_all(self, number):
        os.killpg(self.popen.pid, number)

    def wait(self, timeout=120):
        """Return the exit status, once every process that shares the output has ended."""
        self.until(lambda: not self.reader.is_alive(), timeout)
        return self.popen.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.reader.is_alive():
            with suppress(ProcessLookupError):
                self.signal_all(signal.SIGKILL)
        self.popen.wait()
        if self.popen.stdin:
            self.popen.stdin.close()


class Plant(Process):
    """The MuJoCo robot or a Gazebo one, on topics of its own."""

    def __init__(self, prefix=(), module="plant.node", **habits):
        self.namespace = unique_name()
        self.topics = {
            "odom_topic": f"/{self.namespace}/odom",
            "cmd_topic": f"/{self.namespace}/cmd_vel",
        }
        search_path = os.pathsep.join(
            filter(None, [*map(str, Path(__file__).parents[1:3]), os.getenv("PYTHONPATH")])
        )
        super().__init__(
            [
                *prefix,
                sys.executable,
                "-m",
                module,
                json.dumps({"namespace": self.namespace, **habits}),
            ],
            stdin=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": search_path},
        )
        self._states, self._lines_read = [], 0
        self.until(lambda: self.states)

    @property
    def states(self):
        new = self.lines[self._lines_read :]
        self._lines_read += len(new)
        self._states += [json.loads(line) for line in new if line.startswith("{")]
        return self._states

    def tmpi(self, job, out, prefix=(), stdin=subprocess.DEVNULL, env=None, **settings):
        """Start `tmpi robot` or `tmpi follow` on this robot."""
        settings = {"out": out, "namespace": f"{self.namespace}/tmpi", **self.topics, **settings}
        return Process(
            [*prefix, *TMPI, job, *options(**settings)], stdin=stdin, env=env and os.environ | env
        )

    def inject(self, **fault):
        self.popen.stdin.write(json.dumps(fault) + "\n")
        self.popen.stdin.flush()

    def is_driving(self):
        return self.states[-1]["moving"] and self.states[-1]["command"][0] > 0

    def is_stopped(self):
        return not self.states[-1]["moving"] and self.states[-1]["command"] == [0, 0]

    def stays_stopped(self, seconds=1.5):
        """Tell whether the robot is told nothing but zero for this much of its own time."""
        first = len(self.states)
        self.until(lambda: len(self.states) > first + 20 * seconds)
        return all(state["command"] == [0, 0] for state in self.states[first:])

    def furthest(self):
        return max(math.hypot(*state["sensed"][:2]) for state in self.states)

    def __exit__(self, *_):
        self.popen.stdin.close()  # The robot ends with its input.
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(5)
        super().__exit__()
