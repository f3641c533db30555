"""Steps a Gazebo world on request. This runs in Gazebo's own Python: see `gazebo_robot`."""

import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from gz.math import Quaterniond
from gz.msgs.odometry_pb2 import Odometry
from gz.msgs.twist_pb2 import Twist
from gz.sim import Link, TestFixture, World, world_entity
from gz.transport import Node

PATIENCE_S = 30


class Simulation:
    def __init__(self, world):
        self.node, self.odometry = Node(), SimpleQueue()
        self.node.subscribe(Odometry, "/odom", self.odometry.put)
        self.commands = self.node.advertise("/cmd_vel", Twist)
        self.ticks_to_go, self.true_pose = 0, None
        self.fixture = TestFixture(world)
        self.fixture.on_post_update(self.after_tick)
        self.fixture.finalize()

    def after_tick(self, _, entities):
        self.ticks_to_go -= 1
        if not self.ticks_to_go:
            robot = World(world_entity(entities)).model_by_name(entities, "robot")
            # Only a link tells its pose, but it does so for the model's own frame too.
            pose = Link(robot).world_pose(entities)
            self.true_pose = pose.x(), pose.y(), pose.yaw()

    def run(self, ticks, command):
        twist = Twist()
        twist.linear.x, twist.angular.z = command
        self.commands.publish(twist)  # Within a process this is delivered before it returns.
        self.ticks_to_go = ticks
        self.fixture.server().run(True, ticks, False)

    def wheel_pose(self, time):
        """Wait for the drive plugin's odometry of this time."""
        while True:
            message = self.odometry.get(timeout=PATIENCE_S)
            if message.header.stamp.sec + message.header.stamp.nsec / 1e9 > time - 1e-6:
                place, q = message.pose.position, message.pose.orientation
                return place.x, place.y, Quaterniond(q.w, q.x, q.y, q.z).yaw()


if __name__ == "__main__":
    simulation, client = Simulation(sys.argv[1]), Connection(int(sys.argv[2]))
    with suppress(EOFError, ConnectionError):  # The client is gone.
        while True:
            ticks, command, report_at = client.recv()
            simulation.run(ticks, command)
            if report_at:
                client.send((simulation.wheel_pose(report_at), simulation.true_pose))
