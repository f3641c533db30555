"""The way by which a new `speed` reaches the guard without passing through the follower.

Users set it on the follower, but a ceiling that the follower passed on would guard nothing. So the
guard answers the follower's services for setting parameters, and the follower hears from the guard.
"""

from __future__ import annotations

from rclpy.node import Node
from rclpy.service import Service


def _setting_services(node: Node) -> dict[str, Service]:
    named = {service.srv_name.rpartition("/")[2]: service for service in node.services}
    return {name: service for name, service in named.items() if name.startswith("set_parameters")}


def serve_followers_speed(guard: Node) -> None:
    """Offer the guard's own services for setting parameters under the follower's name too."""
    for name, own in _setting_services(guard).items():
        guard.create_service(
            own.srv_type, f"follower/{name}", own.callback, qos_profile=own.qos_profile
        )


def leave_speed_to_guard(follower: Node) -> None:
    """Withdraw the follower's services for setting parameters."""
    for service in _setting_services(follower).values():
        follower.destroy_service(service)
