"""A client of FollowPath. As a program it drives two goals, and saves what came back."""

import json
import sys
from pathlib import Path

from nav2_msgs.action import FollowPath
from rclpy.action import ActionClient

from support.messages import path_message
from support.probe import Probe

SUCCEEDED, CANCELED, ABORTED = 4, 5, 6


class Client:
    def __init__(self, probe, namespace):
        self.probe, self.feedback = probe, []
        self.client = ActionClient(probe.node, FollowPath, f"/{namespace}/follow_path")
        probe.until(self.client.server_is_ready)
        # An answer is lost if the server has yet to discover us, so knock until one comes.
        knocks = []
        knocking = probe.node.create_timer(
            0.5, lambda: knocks.append(self.client.send_goal_async(FollowPath.Goal()))
        )
        probe.until(lambda: knocks and knocks[-1].done())
        knocking.cancel()

    def send(self, points, frame="odom"):
        goal = FollowPath.Goal(path=path_message(points, frame))
        accepted = self.client.send_goal_async(goal, lambda m: self.feedback.append(m.feedback))
        self.probe.until(accepted.done)
        self.handle = accepted.result()
        self.ending = self.handle.get_result_async()
        return self.ending

    def outcome(self, ending=None):
        """Wait for a goal's end, and return its status and its error code, if it has one."""
        ending = ending or self.ending
        self.probe.until(ending.done)
        return ending.result().status, getattr(ending.result().result, "error_code", None)


if __name__ == "__main__":
    client = Client(Probe(), sys.argv[1])
    outcomes = [client.outcome(client.send(points)) for points in ([(0, 0), (0.4, 0)], [])]
    figures = [getattr(each, "tracking_feedback", each) for each in client.feedback]
    heard = [outcomes, [(each.distance_to_goal, each.speed) for each in figures]]
    Path("heard.json").write_text(json.dumps(heard))
