"""Latitudes and longitudes are refused by name, and short paths in metres are not."""

from pathlib import Path

import pytest

from tmpi_control.errors import InputError
from tmpi_control.paths.files import read_path, read_waypoints

FIXES = [(48.137154, 11.576124), (48.137334, 11.576124), (48.137334, 11.576394)]
FAR_APART = "48.1,11.5\n48.4,11.9\n"


def rows(form, fixes=FIXES):
    return "".join(form.format(*fix, n=n) + "\n" for n, fix in enumerate(fixes))


def read(text, columns=""):
    Path("path").write_text(text)
    return read_path(Path("path"), columns=columns)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (rows("{} {}"), ""),
        (rows("{};{}").replace(".", ","), ""),
        (rows("{},{}", [(-122.4194, 37.7749), (-122.4190, 37.7749)]), ""),
        (rows("{},{}", [(-33.86 + 0.0004 * n, 151.2) for n in range(100)]), ""),
        ("0,0\n" + rows("{},{}"), ""),
        (rows("{},{},519.{n}"), ""),
        (rows("{n},{},{}"), ""),
        (rows("{n},{},{},519"), "2,3"),
        ("X,Y\n" + rows("{1},{0}"), ""),
        ("x,y,yaw\n" + rows("{},{},0.{n}"), ""),
        ("lat,lon\n" + FAR_APART, ""),
        ("lat,lon\n" + FAR_APART, "lon,lat"),
        ("GPS_Lat,GPS_Lng\n" + FAR_APART, "1,2"),
        ("LATITUDE (deg)\tLONGITUDE (deg)\n48.1\t11.5\n", ""),
        ("%time,field.latitude,field.longitude\n" + rows("{n},{},{}"), ""),
        ("QGC WPL 110\n" + rows("{n}\t0\t3\t16\t0\t0\t0\t0\t{}\t{}\t0\t1"), ""),
        ("QGC WPL 110\n" + rows("{n}\t0\t3\t16\t0\t0\t0\t0\t{}\t{}\t0\t1"), "9,10"),
        ("waypoints:\n" + rows("- latitude: {}\n  longitude: {}\n  yaw: 0.0"), ""),
        ("waypoints:\n" + rows("  waypoint{n}:\n    pose: [{}, {}, 0]"), ""),
        (rows("- {{lat: {}, lon: {}}}"), ""),
        ("<gpx>\n" + rows('<wpt lat="{}" lon="{}"/>') + "</gpx>\n", ""),
        ('{"type": "LineString", "coordinates": [[11.5, 48.1], [11.6, 48.1]]}', ""),
    ],
    ids=lambda text: text[:25],
)
def test_degrees_are_refused_by_name(text, columns):
    with pytest.raises(InputError, match="latitudes and longitudes, which are not supported"):
        read(text, columns)


@pytest.mark.parametrize(
    ("text", "columns", "length"),
    [
        ("48.1,11.5\n49.1,11.5\n", "", 1),
        ("x,y\n48.1,11.5\n", "", 0),
        ("x,y,yaw\n3,4,0\n3,4,1.5\n", "", 0),
        ("x,y\n3,4\n3.01,4\n", "", 0.01),
        (rows("{},0", [[0.001 * n] for n in range(31)]), "", 0.03),
        (rows("{},4", [[3 + 0.001 * n] for n in range(101)]), "", 0.1),
        ("x_m,y_m\n3,4\n3.002,4\n", "", 0.002),
        ("691000,5334000\n691000.004,5334000\n", "", 0.004),
        ("# The origin is at lat 48.1 and lon 11.5\n0 0\n2 0\n", "", 2),
        ("lat,lon,x,y\n" + rows("{},{},{n},0"), "", 2),
        ("lat,lon,east,north\n" + rows("{},{},{n},0"), "east,north", 2),
        ("long_m,lat_m\n0,0\n2,0\n", "1,2", 2),
    ],
    ids=lambda value: str(value)[:25],
)
def test_metres_are_read(text, columns, length):
    assert read(text, columns).length == pytest.approx(length)


def test_the_path_that_a_run_stored_opens_however_short():
    Path("path.csv").write_text("x,y\n" + rows("{},{}"))
    assert len(read_waypoints(Path("path.csv")).poses) == 3
