from pathlib import Path as File

import pytest

from tmpi_control.errors import InputError
from tmpi_control.paths.files import read_path, read_waypoints
from tmpi_control.paths.path import MOST_POINTS


def read(text):
    File("path.csv").write_text(text, newline="")
    return read_path(File("path.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,0\n1.5,0.001\n2,-1\n",
        "\ufeffX,Y\r\n0,0\r\n1.5,1e-3\r\n2,-1",
        "x;y\n0;0\n1,500;0,001\n2;-1\n",
        "x and y of the hall\n\nx\ty\n0\t0\n\n1.5\t0.001\n\t\n2\t-1\n",
        'name, "y", "x"\na, 0, 0\nb, "0,001", "1,5"\nb,0.001,1.5\nc, -1, 2,\n',
        "# x (m),y [m]\n0,0\n0,0\n# halfway\n1.5,0.001\n2,\N{MINUS SIGN}1\n",
        "# t x y z\n7 0 0 9\n8 1.5 0.001 9\n# 8 5 5 9\n9 2 -1 9\n",
        "x   y\n0   0\n1.5 0.001\n2  -1\n",
    ],
)
def test_a_path_as_people_save_it_gives_the_same_points(text):
    assert read(text).points.tolist() == [[0, 0], [1.5, 0.001], [2, -1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x (mm),y (mm)\n0,0\n1,1\n", "in metres"),
        ("x,y\n0,0\n1,5,2,5\n", "line 3: it has 4 values .* semicolons"),
        ("x,y\n0,0\none,1\n", "line 3: 'one' is not a number"),
        ("x,y\n0,0\n1,nan\n", "line 3: 'nan' is not a finite"),
        ("x,y\n0,0\n#DIV/0!,1\n1,1\n", "line 3: '#DIV/0!' is not a number"),
        ("x,y\n0,0\n1\n", "line 3: x or y is missing"),
        ('x,y\n0,0\n"1,500",1\n', "ambiguous"),
        ('x,y,note\n0,0,\n1,0,"door\n2,0,\n', "a quote is amiss"),
        ("x,y,x\n0,0,1\n", "twice"),
        ("x,y\n", "no points"),
        ("x,y,yaw\n0,0,0\n1,1,90\n", "cannot be in radians"),
        ("x,y,frame\n0,0,map\n1,1,odom\n", "several frames"),
        ("x,y,frame\n0,0,=1+1\n", "not the name of a frame"),
        ("", "no header"),
    ],
)
def test_a_bad_path_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_path_past_the_limit_is_refused():
    with pytest.raises(InputError, match="the limit is 1,000,000"):
        read("x,y\n" + "1,2\n" * (MOST_POINTS + 100))


def test_headings_and_the_frame_are_read_and_written_back():
    text = "x,y,yaw,frame\n0.0,0.0,,map\n1.0,0.0,0.0,map\n0.5,0.0,0.1,map\n"
    path = read(text.replace(",", ";").replace("yaw", "Yaw (rad)"))
    assert (path.backwards.tolist(), path.final_yaw, path.frame) == ([False, True], 0.1, "map")
    assert read_waypoints(File("path.csv")).as_text() == text
    assert read_path(File("path.csv"), "/hall").frame == "hall"
