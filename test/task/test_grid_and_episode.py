from math import pi

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmpi_control.geometry import wrap
from tmpi_control.settings import resolve
from tmpi_control.task.episode import Episode, Task
from tmpi_control.task.grid import Grid


def test_the_papers_grid_has_492_cells():
    assert Grid(resolve()).shape == (41, 12)


@given(st.floats(-3, 3), st.floats(-10, 10), st.integers(4, 37))
def test_a_states_cell_is_its_nearest_grid_point(delta, alpha, columns):
    grid = Grid(resolve(heading_cells=columns))
    row, column = divmod(grid.cell(delta, alpha), columns)
    assert abs(grid.deltas[row] - min(max(delta, -1), 1)) <= 0.025 + 1e-9
    assert abs(wrap(grid.alphas[column] - alpha)) <= pi / columns + 1e-9


def drive(task, states):
    episode = Episode(Task(resolve(task=task)))
    costs = [episode.advance(*state) for state in states]
    return episode.outcome, costs


def test_success_needs_ten_steps_in_a_row():
    inside, outside = (0.04, 0), (0.05, 0)
    assert drive("distance", [inside] * 9 + [outside] + [inside] * 9)[0] is None
    assert drive("distance", [inside] * 10)[0] == "success"


def test_only_tracking_minds_the_heading():
    assert drive("distance", [(0, 2)] * 10) == ("success", [0] * 10)
    assert drive("tracking", [(0, 2)] * 10) == (None, [0.02] * 10)


def test_a_departure_costs_twenty_more():
    assert drive("distance", [(1, 0), (-1.1, 0)]) == ("out_of_bounds", pytest.approx([1, 21.1]))


def test_the_offset_costs_its_size_to_a_power():
    assert Task(resolve(offset_exponent=2)).state_cost(-0.5, 1) == 0.25


def test_an_episode_times_out_after_120_steps():
    assert [drive("distance", [(0.5, 0)] * steps)[0] for steps in (119, 120)] == [None, "timeout"]
