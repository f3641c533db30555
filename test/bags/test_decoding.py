"""Our decoding in batches, against the bytes that rosbags writes."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("rosbags", reason="needs the extra 'bags'")

from support.bags import STORE, header, imu, odometry, plan, transform
from tmpi_control.bags.batches import Batch, Topic
from tmpi_control.bags.collectors import ImuReadings, Poses
from tmpi_control.bags.decoding import UndecodableError, decode_path
from tmpi_control.bags.transforms import Links

frames = st.text("ab/ü", max_size=9)


def cdr(message, little_endian=True):
    return bytes(STORE.serialize_cdr(message, message.__msgtype__, little_endian=little_endian))


def take(collector, messages):
    with np.errstate(all="ignore"):
        return collector.take(Batch.of(collector.topic, np.arange(len(messages)) / 1, messages))


@given(st.lists(st.tuples(frames, frames, st.booleans(), st.integers(-2, 5)), min_size=1))
def test_any_mix_of_frames_byte_orders_padding_and_wrong_lengths(forms):
    messages, expected = [], []
    for k, (frame, child, little_endian, padding) in enumerate(forms):
        message = odometry(k + 0.5, k, -k, 1)
        message.header.frame_id, message.child_frame_id = frame, child
        data = cdr(message, little_endian)
        messages.append((data + bytes(5))[: len(data) + padding])
        if 0 <= padding <= 3:
            expected.append((k, k + 0.5, k, -k, 1))
    poses = Poses(Topic("/odom", "nav_msgs/msg/Odometry"))
    assert take(poses, messages) == len(expected)
    assert poses.rows() == pytest.approx(np.reshape(expected, (-1, 5)))


@given(st.lists(st.sampled_from(["", "map", "odom", "a_long_frame"])), frames, st.booleans())
def test_a_path_whose_poses_name_any_frames(names, frame, little_endian):
    message = plan(0, frame, [(k, -k, 0) for k in range(len(names))])
    for stamped, name in zip(message.poses, names, strict=True):
        stamped.header = header(0, name)
    found, poses = decode_path(cdr(message, little_endian), ros1=False)
    assert found == next(filter(None, [frame, *names]), "")
    assert poses.tolist() == [[k, -k, 0, 0, 0, 0, 1] for k in range(len(names))]


@given(st.integers(0, 150), st.binary(max_size=8) | st.just(b"\xff" * 4), st.booleans())
def test_garbled_bytes_raise_nothing_and_spoil_no_neighbour(place, noise, is_cut):
    def garbled(data):
        return data[:place] + noise + (b"" if is_cut else data[place + len(noise) :])

    for kind, message in [
        (Poses, odometry(1, 2, 3, 0)),
        (ImuReadings, imu(1, 2)),
        (Links, transform(1, "map", "odom", 2, 3, 0)),
    ]:
        data = cdr(message)
        assert take(kind(Topic("/a", message.__msgtype__)), [garbled(data), data, data]) >= 2
    with suppress(UndecodableError):
        assert len(decode_path(garbled(cdr(plan(0, "map", [(0, 0, 0)] * 3))), ros1=False)[1]) <= 3
