"""tmpi path on files, and what follow makes of one before it starts."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from support.processes import TMPI
from tmpi_control.errors import InputError
from tmpi_control.launching.plan import RunPlan
from tmpi_control.runs.given_path import path_to_drive

SIZE = 95_000_000
BOMB = "waypoints:\n  w:\n    a0: &a0 [1, 1, 1]\n" + "".join(
    f"    a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(15)
)


def test_the_columns_length_and_extent_are_shown(tmpi):
    Path("log.csv").write_text("7,-1,0\n8,2,0\n9,2,4\n")
    assert "path_columns" in tmpi("path", "log.csv", status=2)
    assert tmpi("path", "log.csv", "--path-columns=2,3").splitlines() == [
        "3 points over 7.00 m, in the odometry frame. It ends 5.00 m from its start.",
        "Extent: x -1.00 to 2.00 m, y 0.00 to 4.00 m.",
        "Columns: x from column 2, y from column 3.",
    ]
    figures = tmpi("path", "log.csv", "--path-columns=2,3", "--json")
    assert figures["columns"] == {"x": "column 2", "y": "column 3"}
    assert figures["extent_m"] == {"x": [-1, 2], "y": [0, 4]}


@pytest.mark.parametrize(
    ("start", "repeated", "message"),
    [
        ("x,y\n", "1,2\n", "the limit is 1,000,000"),
        ("x,y\n", "12,", "line 2 is over the limit"),
        ("x,y\n", "\n", "4,000,000 lines"),
        ("x,y\n1,2,", '"\n",' + "12," * 1000, "the row does not end"),
        ("waypoints:\n", "  w:\n    pose: [0, 0, 0]\n", "limit for YAML"),
        ("waypoints:\n  w:" + " [\n" * 200_000, "", "nested"),
        (BOMB + "    pose: *a15\n", "", "it needs 'pose"),
    ],
    ids=["short lines", "one line", "blank lines", "one row", "YAML", "nesting", "aliases"],
)
def test_an_oversized_file_is_refused_in_little_memory(start, repeated, message):
    done = subprocess.run(
        [*TMPI, "path", "/dev/stdin"],
        input=start + repeated * (SIZE // max(len(repeated), 1)),
        capture_output=True,
        text=True,
        timeout=60,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2),
    )
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def plan(**settings):
    given = {"controller": "pure_pursuit", "path": "path.csv", "out": "run", **settings}
    return RunPlan.make("follow", given)


def test_follow_says_the_length_and_the_laps():
    Path("path.csv").write_text("0,9,0\n1000,9,0\n1000,9,750\n0,9,0\n")
    introduction = "\n".join(plan(laps=3, path_columns="1,3").introduction())
    assert "4 points over 3000.00 m" in introduction
    assert "3 laps make 9000.00 m" in introduction


def test_the_run_drives_what_was_checked_though_the_file_changes():
    Path("path.csv").write_text("x,y,yaw,frame\n0,0,,map\n1.23456789,0,0.5,map\n")
    run = plan()
    Path("path.csv").write_text("x,y\n0,0\n-5,0\n")
    path = path_to_drive(run.folder, run.folder.settings())
    assert (path.points[-1].tolist(), path.final_yaw, path.frame) == ([1.23456789, 0], 0.5, "map")


def test_the_speeds_are_shown_and_kept_for_the_run(tmpi):
    Path("path.csv").write_text("x,y,v\n0,0,0.1\n1,0,0.4\n")
    assert tmpi("path", "path.csv", "--json")["speed_limits_mps"] == [0.1, 0.4]
    assert "Speed limits: 0.10 to 0.40 m/s." in plan(speed=0.4, out="fast").introduction()
    run = plan(speed=0.3)
    assert "'speed' caps them at 0.3 m/s" in "".join(run.introduction())
    assert path_to_drive(run.folder, run.folder.settings()).speeds.tolist() == [0.1, 0.4]


def test_a_bad_path_leaves_no_run_folder():
    Path("path.csv").write_text("x,y\n0,0\n5,0\n")
    with pytest.raises(InputError, match="needs a closed path"):
        plan(laps=2)
    assert not Path("run").exists()


def test_a_path_from_a_pipe_is_driven_and_reported(ros):
    options = ["--sim", "--autostart", "--controller=pure_pursuit", "--speed=0.3", "--out=run"]
    done = subprocess.run(
        [*TMPI, "follow", *options, "--path=/dev/stdin", "--path-columns=1,3", "--timeout=2"],
        input="5,9,5\n5.5,9,5\n",
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert "Path: 2 points over 0.50 m" in done.stdout
    assert Path("run/path.csv").read_text() == "x,y\n5.0,5.0\n5.5,5.0\n"
    assert "Arrival" in Path("run/report.html").read_text()
