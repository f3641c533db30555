"""A path file's speed column, from its header to the robot's real speed."""

from math import inf, nan
from pathlib import Path as File

import numpy as np
import pytest

from support.courses import circuit
from support.rigs import OwnSimulator, following_rig
from tmpi_control import load_policy
from tmpi_control.errors import InputError
from tmpi_control.geometry import STOP, Command, Pose
from tmpi_control.paths.files import read_path_file, read_waypoints
from tmpi_control.paths.lesson import lesson_for
from tmpi_control.paths.path import Path
from tmpi_control.paths.route import Leg, Route
from tmpi_control.paths.speed_plan import SpeedPlan
from tmpi_control.paths.stretch import Stretch
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.limits import Limits
from tmpi_control.vehicle.model import VehicleModel


def read(text, columns=""):
    File("path.csv").write_text(text)
    return read_path_file(File("path.csv"), columns=columns)


def with_header(names, columns=""):
    filler = ",1" * names.count(",")
    return read(f"x,y,{names}\n0,0,18{filler}\n1,0,-9{filler}\n", columns)


def line(xs, speeds):
    return Path.through([(x, 0) for x in xs], speeds=np.array(speeds, dtype=float))


@pytest.mark.parametrize(
    ("names", "columns", "unit"),
    [
        *((name, "", 1) for name in ("speed", "V", "vx", "velocity", "vx_mps", "Speed [m/s]")),
        *((name, "", 1 / 3.6) for name in ("speed (km/h)", "v_kph", "velocity,change_flag")),
        ("speed_mph", "", 0.44704),
        ("speed_limit,speed,time", "", 1),
        ("vx,vy", "x,y,,vx", 1),
        ("limit_kmh", "1,2,,3", 1 / 3.6),
    ],
)
def test_speeds_are_read_in_metres_a_second_without_their_sign(names, columns, unit):
    file = with_header(names, columns)
    assert (file.waypoints.speeds, file.warnings) == (pytest.approx([18 * unit, 9 * unit]), [])


def test_other_forms_of_table_have_speeds_too():
    assert read("x y v (km/h)\n0 0 3.6\n1 0 7.2\n").waypoints.speeds == pytest.approx([1, 2])
    assert read("0,0,0,1\n1,0,0,2\n", "1,2,3,4").waypoints.speeds.tolist() == [1, 2]
    race = read("# s_m; x_m; y_m; psi_rad; vx_mps; ax_mps2\n0;0;0;3;8.0;0\n1;1;0;3;7.5;-1\n")
    assert (race.waypoints.speeds.tolist(), race.columns["speed"]) == ([8, 7.5], "vx_mps")


@pytest.mark.parametrize(
    ("names", "columns"),
    [
        *((names, "") for names in ("vx,vy", "vx_mps,vy_mps", "v,u", "v,omega", "speed,time (s)")),
        *((names, "") for names in ("speed,v", "speed (cm/s)", "speed_mm_s", "v_knots")),
        ("speed", "x,y"),
    ],
)
def test_a_doubtful_column_is_left_out_with_a_warning(names, columns):
    file = with_header(names, columns)
    assert file.waypoints.speeds is None
    assert "not taken as a speed limit" in file.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "field.x,field.y,field.twist.linear.x,speed\n0,0,1,1\n1,0,1,1\n",
        "x,y,speed\n0,0,0\n1,0,\n",
        "x,y,speed_left\n0,0,1\n1,0,1\n",
    ],
)
def test_a_log_or_a_filler_limits_nothing(text):
    assert read(text).waypoints.speeds is None


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("x,y,v\n0,0,1\n1,0,fast\n", "", "line 3: 'fast' is not a number"),
        ("x,y,v\n0,0,inf\n1,0,1\n", "", "line 2: 'inf' is not a finite"),
        ("x,y,v\n0,0,1\n\n1,0,500\n", "", "line 4: a speed of 500 m/s"),
        ("x,y,top_cm_s\n0,0,1\n1,0,1\n", "1,2,,3", "not m/s, km/h or mph"),
        ("x,y,speed\n0,0,1\n1,0,1\n", "x,y,speed", "the speed comes fourth"),
        ("0,0,1\n1,0,1\n", "1,,,3", "should be the columns"),
    ],
)
def test_nonsense_is_refused(text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, columns)


def test_speeds_are_saved_as_they_are_read():
    text = "x,y,yaw,speed,frame\n0.0,0.0,,0.5,map\n1.0,0.0,0.1,,map\n"
    read(text)
    assert read_waypoints(File("path.csv")).as_text() == text


def test_a_limit_is_linear_to_the_next_or_holds_up_to_a_waypoint_without_one():
    path = line(range(5), [nan, 1, 2, nan, 3]).placed_in(Pose(5, 5, 1))
    along = np.array([0.9, 1.001, 1.5, 2.9, 3.1, 4.5])
    assert path.speed_limits(along) == pytest.approx([inf, 1.001, 1.5, 2, inf, 3])


def test_waypoints_that_become_one_keep_their_lowest_limit():
    assert line([0, 1, 1, 1, 2], [5, nan, 2, 3, 4]).speeds.tolist() == [5, 2, 4]
    tangled = line([0, 1, 0.98, 2, 3], [5, 4, 1, 4, 4])
    assert Route(tangled, 0.05).lap.speeds.tolist() == [5, 4, 1, 4]


def test_each_lap_has_the_limits():
    points = circuit(0)
    route = Route(Path.through(points, speeds=np.linspace(1, 2, len(points))), 0.05, laps=3)
    along = route.lap.length * np.array([0.25, 1.25, 2.75])
    assert route.speed_limits(along) == pytest.approx([1.25, 1.25, 1.75], abs=0.01)


@pytest.mark.parametrize("gain", [0.5, 1.25])
def test_the_limit_is_on_the_real_speed(gain):
    model, route = VehicleModel.of({"drive.gain": gain}), Route(line([0, 9], [0.2, 0.2]))
    limits = Limits.of(Estimate(model), Command(1, 1), STOP, 1.0)
    plan = SpeedPlan(Stretch(route, Leg(0, 9), (0, 9), 1.0), model, limits)
    assert gain * max(plan.profile(0, 0, [0.1] * 100)) == pytest.approx(0.2)


def drive(path, policy, **given):
    """Return the robot's true x and speed at each step."""
    rig = following_rig(OwnSimulator(), [(0, 0), (0, 1)], policy, speed=0.3, **given)
    route = Route(path)
    rig.loop.follow(route, lesson_for(route, 0.3, []))
    rig.run(90)
    assert rig.arrived
    xs = np.array(rig.track)[:, 0]
    return xs[1:], np.abs(np.diff(xs)) / np.median(np.diff([s.time for s in rig.samples]))


@pytest.mark.parametrize("controller", ["policy", "predicted_pursuit"])
def test_the_robot_is_slow_from_the_waypoint_on_and_no_longer(robot_policy, controller):
    path = line([0, 1.5, 2.5, 4], [nan, 0.1, nan, nan])
    xs, speeds = drive(path, load_policy(robot_policy), controller=controller)
    assert speeds[xs > 1.5][0] < 0.12  # The drive's lag rounds the end of the braking.
    assert speeds[(xs > 1.53) & (xs < 2.45)] == pytest.approx(0.1, rel=0.06)
    assert min(speeds[xs < 1.5].max(), speeds[xs > 2.5].max()) > 0.22


def test_a_profile_from_and_to_zero_is_driven_in_reverse(robot_policy):
    path = Path.through([(0, 0, 0), (-0.5, 0, 0), (-1, 0, 0)], speeds=np.array([0, 0.15, 0]))
    assert 0.1 < drive(path, load_policy(robot_policy))[1].max() < 0.16
