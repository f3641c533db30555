"""Path files as other programs save them."""

import math
from pathlib import Path as File

import numpy as np
import pytest
import yaml

from tmpi_control.errors import InputError
from tmpi_control.paths.files import read_path, read_path_file, read_waypoints

CASES = File(__file__).parent / "cases"
POINTS = [[0, 0], [1, 0], [2, 0.5]]
ANGLES = np.linspace(0, 5, 200)
ARC = np.column_stack([2 * np.sin(ANGLES), 2 - 2 * np.cos(ANGLES), ANGLES])


def read(text, columns=""):
    File("path").write_text(text)
    return read_path_file(File("path"), columns=columns)


def points(text, columns=""):
    return read(text, columns).waypoints.poses[:, :2].tolist()


def table(*columns, separator=","):
    rows = np.column_stack(columns).tolist()
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "columns", "final_yaw", "frame"),
    [
        ("headerless_x_y.csv", "", None, ""),
        ("headerless_x_y_yaw.csv", "", 0.46, ""),
        ("headerless_x_height_y.csv", "1,3", None, ""),
        ("header_shorter_than_rows.csv", "", None, ""),
        ("header_shorter_than_rows.csv", "x,y,3", 0.46, ""),
        ("rostopic_echo.csv", "", None, ""),
        ("nav2_panel_waypoints.yaml", "", 0, "map"),
    ],
)
def test_each_quirk_gives_the_path(name, columns, final_yaw, frame):
    path = read_path(CASES / name, columns=columns)
    assert (path.points.tolist(), path.final_yaw, path.frame) == (POINTS, final_yaw, frame)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("0;0\n1;0\n2;0,5\n", ""),
        ("sep=,\nHall,\n,\n0,0\n1,0\n2,0.5\n", ""),
        ("0 0\n1 0\n2 0,5\n", ""),
        ("Hall\n\n0, 0,\n# door\n1, 0,\n2, 0.5,\n", ""),
        ("# a1\n# 60\n# s_m; x_m; y_m; psi_rad\n0; 0; 0; -1.6\n1; 1; 0; -1.6\n2; 2; 0.5; -1\n", ""),
        ("# x_m, y_m, w_tr_right_m, w_tr_left_m\n0, 0, 1, 1\n1, 0, 1, 1\n2, 0.5, 1, 1\n", ""),
        ("x,y\n0,0\n1,0,door\n2,0.5\n", ""),
        ("x,y\n0,0,0,1\n1,0,0,1\n2,0.5,0,1\n", ""),
        ("%time,field.x,field.y\n1,0,0\n2,1,0\n3,2,0.5\n", ""),
        ("9,0,odom,base,0,0,0\n9,5,odom,base,1,0,0\n10,0,odom,base,2,0.5,0\n", "5,6"),
        ("North,East\n0,0\n0,1\n0.5,2\n", " east, NORTH"),
        ("North,East\n0,0\n0,1\n0.5,2\n", "2,1"),
        ("x,y,z\n0,9,0\n1,9,0\n2,9,0.5\n", "x,z"),
        ("x,y,x,y\n7,7,0,0\n7,7,1,0\n7,7,2,0.5\n", "3,4"),
        ("a/pose/x,a/pose/y,b/pose/x,b/pose/y\n0,0,,\n,,7,7\n1,0,,\n2,0.5,,\n", "a/pose/x,2"),
    ],
)
def test_other_tables_give_the_points_and_no_heading(text, columns):
    np.testing.assert_equal(read(text, columns).waypoints.poses, [[*p, np.nan] for p in POINTS])


def test_whole_numbers_beyond_the_header_are_read_with_a_warning():
    file = read("x,y\n0,0,0\n1,0,0\n2,1,0\n")
    assert file.waypoints.poses[-1, :2].tolist() == [2, 1]
    assert "up to 3 values" in file.warnings[0]


@pytest.mark.parametrize("turn", [0, math.pi])
def test_a_noisy_recording_without_a_header_keeps_its_headings(turn):
    poses = ARC + np.random.default_rng(0).normal([0, 0, turn], [0.002, 0.002, 0.02], ARC.shape)
    np.testing.assert_equal(read(table(poses, separator="\t")).waypoints.poses, poses)


def test_a_constant_third_column_is_no_heading():
    file = read(table(ARC[:, :2], 0 * ANGLES))
    assert file.columns == {"x": "column 1", "y": "column 2"}
    assert np.isnan(file.waypoints.poses[:, 2]).all()


@pytest.mark.parametrize(
    "text",
    [
        (CASES / "headerless_x_height_y.csv").read_text(),
        table(ARC[:, 0], 0.001 * np.sin(40 * ANGLES), ARC[:, 1]),
        table(ANGLES, 0 * ANGLES, 0.05 * np.sin(ANGLES)),
        table(ANGLES, ARC[:, :2]),
        table(ANGLES, 0.2 * ANGLES, 0 * ANGLES),
        table(ANGLES, ARC),
        table(ARC[:, :2], 1 + 0.1 * ANGLES),
        "0,0,0\n1,0,0\n2,1,1\n",
        "1,0,0\n2,1,0\n3,2,0.5\n",
        "door,0,0\nhall,1,0\n",
        "0,0\n1,5,0\n2,0,5\n",
        "lat,lon\n# Monday\n48.1,11.5\n48.2,11.5\n",
        "# x_mm y_mm\n0 0\n1000 0\n",
        "t,pose.orientation.x,pose.orientation.y\n0,0,0\n1,0.1,0\n",
        "a.position.x,a.position.y,b.position.x,b.position.y\n0,0,1,1\n",
    ],
    ids=lambda text: text[:25],
)
def test_doubtful_columns_are_refused_with_a_pointer(text):
    with pytest.raises(InputError, match="set 'path_columns'"):
        read(text)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("x,y\n0,0,0,0\n1,5,0,0\n", "", "line 2: .* decimal commas"),
        ("x,y\n0,5,1\n1,25,2\n", "", "line 2: .* decimal commas"),
        ("x,y\n0.5,0\n1,5,0.2\n", "", "line 3: .* decimal commas"),
        ("x,y\n0.5,0\n1,200.5,0.2\n", "1,2", "line 3: .* decimal commas"),
        ("name x y\ndoor 0 0\nroom 3 1 0\n", "", "line 3: .* quote a name"),
        ("0,1\n0.0,0.0\n1.0,0.0\n", "", "line 1 may be a waypoint, or the columns' numbers"),
        ("0,\n1,0\n2,0\n", "1,2", "line 1: x or y is missing"),
        ("0,n/a\n1,0\n2,0\n", "", "line 1: 'n/a' is not a number"),
        ("O,0\n1,0\n2,0\n", "1,2", "line 1: 'O' is not a number"),
        ((CASES / "total_row.csv").read_text(), "", "line 5: 'Total' is no waypoint"),
        ("n,x,y\na,1,0\nSubtotal,1,0\nb,2,0\n", "", "line 3: 'Subtotal'"),
        ("x,y,n\n1,0,a\n3,0,b\n2,0,Average\n", "", "line 4: 'Average'"),
        ("x,y\n1,1\n2,1\n3,2\n4,2\n\n10,6\n", "", "line 7 is the total"),
        ("0,0\n1,1\n", "1", "as in 1,3"),
        ("0,0\n1,1\n", "0,1", "counted from 1"),
        ("0,0\n1,1\n", "1,1", "a column twice"),
        ("0,0\n1,1\n", "1,3", "line 1: x or y is missing, from column 3"),
        ("0,0\n1,1\n", "1,2,3", "no row has a column 3"),
        ("a,b\n1,1\n", "a,c", "no header line has a and c"),
        ("waypoints:\n  a:\n    pose: [0, 0, 0]\n", "1,2", "YAML, which has no columns"),
        ("waypoints:\n  a:\n    pose: [0, 0]\n", "", r"line 2: it needs 'pose: \[x, y, z\]'"),
        ("waypoints:\n  a:\n    pose: [0, .nan, 0]\n", "", "line 2: '.nan' is not a number"),
        ("waypoints:\n  a:\n    pose: [0, 0, 0\n", "", "not valid YAML"),
        ("waypoints:\n  - [0, 0]\n", "", "as Nav2's panel saves it"),
    ],
)
def test_what_would_be_misread_is_refused_with_the_cause(text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, columns)


def test_a_path_that_happens_to_end_in_its_sum_is_read():
    assert points("x,y\n0,0\n1,0\n2,0\n3,0\n")[-1] == [3, 0]
    turn = np.linspace(0, math.tau, 40, endpoint=False)
    assert points(table(np.cos(turn), np.sin(turn)) + "0,0\n")[-1] == [0, 0]
    File("ours.csv").write_text("x,y\n1,1\n2,1\n3,2\n4,2\n10,6\n")
    assert len(read_waypoints(File("ours.csv")).poses) == 5


@pytest.mark.parametrize(("start", "dot"), [("field", "."), ("/amcl_pose", "/")])
def test_a_logged_message_gives_its_position_heading_and_frame(start, dot):
    fields = ["header.frame_id", *(f"pose.orientation.{q}" for q in "wxyz")]
    fields += ["pose.position.x", "pose.position.y", "twist.linear.x", "twist.linear.y"]
    header = ",".join(["__time", *(f"{start}.{name}".replace(".", dot) for name in fields)])
    file = read(f"{header}\n1,map,1,0,0,0,3,4,9,9\n2,,,,,,,,9,9\n3,map,0.6,0,0,0.8,5,6,9,9\n")
    np.testing.assert_allclose(file.waypoints.poses, [[3, 4, 0], [5, 6, 2 * math.asin(0.8)]])
    assert file.waypoints.frame == "map"
    assert file.columns["yaw"] == f"{start}{dot}pose{dot}orientation"
    assert "yaw" not in read(f"{header}\n1,map,1,0,0,0,3,4,9,9\n").columns


def test_the_panels_waypoints_keep_their_order_and_have_w_first():
    turned = [math.cos(0.5), 0, 0, math.sin(0.5)]
    waypoints = {f"waypoint{i}": {"pose": [i, 1, 0], "orientation": turned} for i in range(12)}
    poses = read(yaml.dump({"waypoints": waypoints}, sort_keys=False)).waypoints.poses
    np.testing.assert_allclose(poses, [[i, 1, 1] for i in range(12)])
