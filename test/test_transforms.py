from math import inf, nan, pi

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tmpi_control.geometry import quaternion_of
from tmpi_control.transforms import TransformError, TransformTree, in_or_above


def planar(x, y, yaw):
    return (x, y, 0, 0, 0, *quaternion_of(yaw))


triples = st.tuples(*[st.floats(-3, 3)] * 3)


@given(st.lists(st.tuples(triples, triples), min_size=3, max_size=3))
def test_a_point_goes_up_one_branch_and_down_another(links):
    tree, turns = TransformTree(), [Rotation.from_rotvec(turn) for _, turn in links]
    for (parent, child), (shift, _), turn in zip(("ab", "bc", "ad"), links, turns, strict=True):
        tree.add(parent, f"/{child}", (*shift, *turn.as_quat()))
    in_a = turns[0].apply(turns[1].apply([1, 2, 3]) + links[1][0]) + links[0][0]
    in_d = turns[2].inv().apply(in_a - links[2][0])
    assert (tree.lookup("d", "c").matrix @ [1, 2, 3, 1])[:3] == pytest.approx(in_d, abs=1e-9)


def test_history_gives_the_link_in_force_and_before_its_start_the_first():
    tree = TransformTree()
    history = np.array([planar(1, 0, pi / 2), planar(nan, 0, 0), planar(2, 0, 0), planar(2, 0, 0)])
    tree.add_history("map", "odom", history, np.array([10.0, 11, 12, 13]))
    tree.add("odom", "base", planar(1, 0, 0))
    times = np.repeat([5, 11.9, 12, 99], 5000)
    expected = np.repeat([(1, 1, pi / 2), (3, 0, 0)], 10000, axis=0)
    assert np.allclose(tree.poses_at("map", "base", times), expected)
    assert tree.poses_at("base", "map", times[:1])[0] == pytest.approx((-1, 1, -pi / 2))
    assert tree.changes("map", "base").tolist() == [10, 12]


def test_the_stamp_is_that_of_the_oldest_moving_link():
    tree = TransformTree()
    tree.add("map", "odom", planar(0, 0, 0), 7)
    tree.add("odom", "base", planar(0, 0, 0), 9)
    tree.add("base", "laser", planar(0, 0, 0))
    stamps = [tree.lookup(frame, "laser").stamp for frame in ("map", "odom", "base")]
    assert stamps == [7, 9, inf]


@pytest.mark.parametrize("values", [(0,) * 7, planar(nan, 0, 0)])
def test_nonsense_and_loops_connect_nothing(values):
    tree = TransformTree()
    tree.add("a", "b", planar(1, 0, 0))
    tree.add("b", "a", planar(1, 0, 0))
    tree.add("map", "c", values)
    for source in "ac":
        with pytest.raises(TransformError, match=f"from '{source}' to 'map'"):
            tree.lookup("map", source)


def test_the_nearest_namespace_comes_first():
    assert in_or_above("/fleet/one/odom", "tf") == ["/fleet/one/tf", "/fleet/tf", "/tf"]
