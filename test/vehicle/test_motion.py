"""Drives on one time line, against the drivetrain that made them."""

import numpy as np
import pytest

from tmpi_control.geometry import Pose, along_arc
from tmpi_control.vehicle.car import CarModel
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.drivetrain import Drivetrain
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.motion import DISTANCE, PooledMotion

TERMS = {
    **{"drive.dead_time": 0.13, "drive.lag": 0.3, "drive.acceleration": 0.6, "drive.braking": 2},
    **{"turn.dead_time": 0.25, "turn.acceleration": 9, "turn.braking": 3, "turn.gain": 1.5},
    **{"overhang": 0.1, "slip": 0.12, "tail": 0.05},
}
MODEL = VehicleModel.of(TERMS)


def driven(model, seed, start=100.0):
    """Return a drive from rest, with uneven steps, reversals and commands that are held."""
    random, robot = np.random.default_rng(seed), Drivetrain(model, start)
    poses, commands, command = [(start, *(pose := Pose(seed, -2.0, 3.0)))], [], (0.0, 0.0)
    for step in range(60):
        # The fit takes a drive's first slide to be steady, as it is at rest.
        if step and random.random() < 0.4:
            command = random.uniform(-1, 1, 2) * (0.5, 2)
        commands.append((robot.time, *command))
        robot.command(*commands[-1])
        pose = along_arc(pose, *robot.advance(robot.time + random.uniform(0.05, 0.3)))
        poses.append((robot.time, *pose))
    return Drive(np.array(poses), np.array(commands))


@pytest.mark.parametrize(
    "model",
    [
        MODEL,
        CarModel.of(TERMS | {"turn.top": 2}),
        VehicleModel.of({"turn.lag": 0.2, "overhang": 1}),
    ],
    ids=["differential", "car", "no ramps"],
)
def test_separate_drives_each_start_from_rest(model):
    drives = [driven(model, 1), driven(model, 2, start=5000), driven(model, 3, start=0)]
    motion = PooledMotion(drives, type(model))
    assert np.flatnonzero(~motion.continues).tolist() == [0, 60, 120]
    assert motion.duration == pytest.approx(np.ravel([np.diff(d.poses[:, 0]) for d in drives]))
    # A slide that is still there at the end of a drive is not carried over.
    assert motion.predict(model) == pytest.approx(motion.observed, abs=1e-6)


def test_pieces_of_one_drive_are_joined_though_their_commands_overlap():
    whole = poses, commands = driven(MODEL, 1)
    pieces = [
        Drive(poses[:21], commands[:20]),
        Drive(poses[20:22], commands[10:20]),
        Drive(poses[21:41], commands[15:40]),
        Drive(poses[40:], commands[30:]),
    ]
    motion = PooledMotion(pieces)
    assert motion.continues[1:].all()
    assert motion.predict(MODEL) == pytest.approx(PooledMotion([whole]).observed, abs=1e-6)


@pytest.mark.parametrize(("lead_in", "speed"), [(2.9, 0.295), (3.1, 1)])
def test_a_long_lead_in_did_not_begin_at_rest(lead_in, speed):
    drive = Drive(np.array([[50, 0, 0, 0], [50.1, 0.1, 0, 0]]), np.array([[50 - lead_in, 1, 0]]))
    predicted = PooledMotion([drive]).predict(VehicleModel.of({"drive.acceleration": 0.1}))
    assert predicted[DISTANCE] == pytest.approx([0.1 * speed])
