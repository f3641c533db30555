"""A bag's TF."""

from __future__ import annotations

from math import inf

from rosbags.serde import SerdeError

from tmpi_control.bags import wire
from tmpi_control.bags.bag import Bag
from tmpi_control.transforms import TransformTree, in_or_above, values_of


def read_transforms(bag: Bag, odom_topic: str) -> TransformTree:
    """Return the tree of the robot with this odometry, over the time of receipt.

    A localiser's stamps lie in the future, and say nothing of when it corrected the pose.
    """
    tree = TransformTree(keeps_history=True)
    present = {
        "/" + t.name.lstrip("/"): t
        for t, count in bag.counts.items()
        if count and t.type in wire.TF_TYPES
    }
    for name in ("tf", "tf_static"):
        nearest = [present[each] for each in in_or_above(odom_topic, name) if each in present][:1]
        for topic, received_ns, data in bag.messages(nearest):
            try:
                links = wire.decode_transforms(data, ros1=topic.ros1)
            except SerdeError:
                bag.missing.append(f"{topic.name} was read only up to a message that is damaged")
                break
            for link in links:
                time = received_ns / 1e9 if name == "tf" else inf
                tree.add(link.header.frame_id, link.child_frame_id, values_of(link.transform), time)
    return tree
