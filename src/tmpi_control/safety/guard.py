"""The rules of the guard, which alone decides what reaches the robot. Times are steady seconds."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from math import inf, isfinite
from typing import NamedTuple

from tmpi_control.geometry import STOP, Command, Pose
from tmpi_control.obstacles.lasers import Origin
from tmpi_control.obstacles.scan import Scan
from tmpi_control.safety.collision_monitor import CollisionMonitor, Verdict
from tmpi_control.safety.response import WEAKEST_BRAKING
from tmpi_control.settings import Settings
from tmpi_control.transforms import Transform

NOT_STARTED = "not started"
_BRAKING_S, _IDLE_BRAKING_S = 1.0, 0.25
_ECHO_S = 1.0
_HANDOVER_S = 0.5
"""So long after our first move, whoever drove before may not have noticed. Nav2's take 0.1 s."""
_QUIET_S = 0.25


class GuardState(NamedTuple):
    """What the guard tells the other nodes."""

    stop_reason: str = ""
    """Why the robot may not move at all."""
    obstacle: str = ""
    """Why it may not make the last move that was asked for."""
    speed: float | None = None
    """The user's ceiling."""
    has_slowed: bool = False
    """Whether a command was cut down since the last state."""
    is_driving: bool = False
    """Whether the robot may yet be acting on a command of ours."""
    awaits_start: bool = False
    was_stopped: bool = False
    """Whether that is after a stop, and not for the first time."""
    clearings: int = 0
    """How often the user has had the obstacles forgotten."""


class Guard:
    """Passes on limited commands while all is well, and zero otherwise.

    The controller tells it its commands and whether it is idle. Neither can loosen a limit.
    """

    def __init__(self, settings: Settings, *, may_slow: bool = False) -> None:
        """Before an obstacle it slows the robot down if it may, and else stops it."""
        self._settings, self._may_slow = settings, may_slow
        self._stopped = "" if settings.autostart else NOT_STARTED
        self._request = self._last_move = STOP
        self._requested_at = self._odometry_at = self._took_over_at = self._other_drove_at = -inf
        self._well_at = inf  # With autostart, the first wait for the robot has no limit.
        self._braking_since: float | None = None
        self._has_braked = False
        self._sent: deque[tuple[float, Command]] = deque()
        self._is_parked = False
        self._saw_other_zero = self.has_slowed = self.is_driving = False
        self._verdict = Verdict()
        self._speed, self._clearings = settings.speed, 0
        self.is_idle = False
        """Whether the controller has nothing to do, so that others may drive."""
        self.monitor = CollisionMonitor(settings)
        self.echo_of: Callable[[Command], Command] = lambda command: command
        """How a command of ours reads on the robot's topic, whose message may round it."""
        self.link_problem = ""
        """What is wrong between us and the robot's command topic, if anything."""

    def start(self, now: float) -> None:
        """Allow motion."""
        self._stopped, self._request, self._well_at = "", STOP, now

    def stop(self, reason: str) -> None:
        """Forbid motion until the next `start`."""
        self._stopped = self._stopped or f"stopped: {reason}"

    def set_speed(self, speed: float) -> None:
        """Take a new ceiling from the user."""
        self._speed = speed
        self.monitor.allow_speed(speed)

    def clear_obstacles(self) -> None:
        """Take the user's word that what the lasers cannot see is gone."""
        self._clearings += 1
        self.monitor.clear()

    def saw_odometry(self, now: float, stamp: float, pose: Pose) -> bool:
        """Take odometry, and tell whether it was sound and new."""
        if is_sound := self.monitor.add_pose(stamp, now, pose):
            self._odometry_at = now
        return is_sound

    def saw_scan(self, now: float, origin: Origin, scan: Scan, mounting: Transform | None) -> None:
        """Take a laser scan. From the first one on, their absence stops the robot too."""
        self.monitor.add_scan(now, origin, scan, mounting)
        self._look()

    def _look(self) -> None:
        self._verdict = self.monitor.check(self._last_move, may_slow=self._may_slow)

    def request(self, now: float, command: Command) -> None:
        """Take the command that the learner or follower wants."""
        # From an idle spell until the first move, the topic is not ours.
        if self._is_parked and command != STOP and not self.is_idle:
            self._took_over_at = now
        self._is_parked = self.is_idle or (self._is_parked and command == STOP)
        if self._saw_other_zero and command != STOP:
            self._give_way()
        # A ceiling that was just lowered is met by braking.
        braked = abs(self._request.speed) - WEAKEST_BRAKING * (now - self._requested_at)
        ceiling = Command(max(self._speed, braked), self._settings.max_turn_rate)
        self._requested_at, self._saw_other_zero = now, False
        limited = self.monitor.kinematics.limited(command, ceiling)
        self._request = limited if isfinite(sum(command)) and not self._is_parked else STOP
        if self._is_parked or self._request != STOP:
            self._last_move = self._request
            self._look()

    @property
    def must_yield(self) -> bool:
        """Whether the present request cannot pass as it is, for what the lasers see."""
        return self._request != STOP and self._verdict.share < 1

    def state(self, now: float) -> GuardState:
        """Return how things stand."""
        return GuardState(
            self.stop_reason(now),
            self._verdict.obstacle,
            self._speed,
            self.has_slowed,
            self.is_driving,
            bool(self._stopped),
            self._stopped not in ("", NOT_STARTED),
            self._clearings,
        )

    def stop_reason(self, now: float) -> str:
        """Return why the robot may not move, or nothing."""
        outage = self._outage(now)
        if outage and now - self._well_at > self._settings.restart_timeout:
            self.stop(f"for too long there was {outage}")
        if not outage or self.is_idle:
            self._well_at = now
        if self._stopped:
            return (
                f"{self._stopped}; {outage}"
                if outage and outage not in self._stopped
                else self._stopped
            )
        return outage

    def saw_on_command_topic(self, now: float, command: Command) -> None:
        """Give way, until started again, if a command on the robot's topic is not one of ours."""
        if any(command == sent for _, sent in reversed(self._sent)):
            return
        if self._leaves_the_topic:
            self.is_driving = False
            return
        if now - self._took_over_at < _HANDOVER_S:
            self._other_drove_at = -inf if command == STOP else now
        elif command == STOP:
            # It may be from our own controller, if that missed us. Its next request will tell.
            self._saw_other_zero = True
        else:
            self._give_way()

    @property
    def _leaves_the_topic(self) -> bool:
        return self._is_parked or self.is_idle

    def _give_way(self) -> None:
        self.stop(f"another node sent a command on {self._settings.cmd_topic}")

    def output(self, now: float) -> Command | None:
        """Return what to send now. None leaves the topic to others, once the robot is stopped."""
        command = self._decide(now)
        if command is not None:
            while self._sent and self._sent[0][0] < now - _ECHO_S:
                self._sent.popleft()
            self._sent.append((now, self.echo_of(command)))
            self.monitor.add_command(command)
        self.is_driving = command is not None and (self.is_driving or command != STOP)
        return command

    def _decide(self, now: float) -> Command | None:
        is_parked = self._leaves_the_topic
        if not (self.stop_reason(now) or is_parked):
            self._braking_since, self._has_braked = None, False
            if self._verdict.obstacle or self._request == STOP:
                return STOP
            self.has_slowed |= self._verdict.share < 1
            return self._request.scaled(self._verdict.share)
        if self._has_braked or (is_parked and not self.is_driving):
            return None
        # With the link down our zeros may be lost, so they go on until it is back.
        if self._braking_since is None or self._odometry_is_stale(now):
            self._braking_since = now
        self._has_braked = now - self._braking_since >= (
            _IDLE_BRAKING_S if is_parked else _BRAKING_S
        )
        return STOP

    def _odometry_is_stale(self, now: float) -> bool:
        return now - self._odometry_at > self._settings.timeout

    def _outage(self, now: float) -> str:
        if self._odometry_is_stale(now):
            return f"no odometry on {self._settings.odom_topic} (NaN or a repeated stamp is none)"
        if self.link_problem:
            return self.link_problem
        if blindness := self.monitor.lasers.outage(now):
            return blindness
        if now - self._other_drove_at < _QUIET_S:
            return f"another node's command on {self._settings.cmd_topic}"
        if now - self._requested_at > self._settings.timeout:
            return "no command from the controller"
        return ""
