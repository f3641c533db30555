import pytest

from tmpi_control.vehicle.car import CarModel
from tmpi_control.vehicle.drift import Drift
from tmpi_control.vehicle.model import VehicleModel

GAINS = {"drive.gain": 0.8, "turn.gain": 1.2, "turn.bias": 0.05}


@pytest.mark.parametrize(
    "model",
    [VehicleModel.of(GAINS | {"drive.bias": 0.02}), CarModel.of(GAINS)],
    ids=["differential", "car"],
)
@pytest.mark.parametrize(
    "drift", [Drift(distance=0.1), Drift(turn=-0.2), Drift(veer=0.03), Drift(0.3, -0.1, veer=0.03)]
)
@pytest.mark.parametrize("command", [(0.5, 0.4), (-0.3, 0.2)])
def test_the_corrected_model_moves_as_the_corrected_odometry_does(model, drift, command):
    speed, turn_rate = model.settled(*command)
    expected = (1 + drift.distance) * speed, (1 + drift.turn) * turn_rate + drift.veer * speed
    assert drift.applied_to(model).settled(*command) == pytest.approx(expected)
