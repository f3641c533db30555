"""The rules of the guard, which alone decides what reaches the robot. Times are steady seconds."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from math import inf, isfinite
from typing import NamedTuple

from tmpi_control.geometry import STOP, Command, Pose
from tmpi_control.safety.footprint import Footprint
from tmpi_control.safety.kinematics import Car, Differential
from tmpi_control.safety.lasers import Lasers, Origin
from tmpi_control.safety.lookout import Leeway, Lookout
from tmpi_control.safety.needs import Needs
from tmpi_control.safety.scan import View
from tmpi_control.settings import Settings

NOT_STARTED = "not started"
_BRAKING_S, _IDLE_BRAKING_S = 1.0, 0.25
_ECHO_S = 1.0


class GuardState(NamedTuple):
    """What the guard tells the other nodes."""

    stop_reason: str = ""
    """Why the robot may not move at all."""
    obstacle: str = ""
    """Why it may not make the last move that was asked for."""
    advised_speed: float = inf
    """Below this, the guard will not have to slow the robot on its present course."""
    has_slowed: bool = False
    """Whether a command was cut down since the last state."""
    is_driving: bool = False
    """Whether the robot may yet be acting on a command of ours."""
    awaits_start: bool = False
    was_stopped: bool = False
    """Whether that is after a stop, and not for the first time."""


class Guard:
    """Passes on limited commands while all is well, and zero otherwise."""

    def __init__(self, settings: Settings, *, may_slow: bool = False) -> None:
        """Before an obstacle it slows the robot down if it may, and else stops it."""
        self._settings = settings
        self._stopped = "" if settings.autostart else NOT_STARTED
        self._request = self._last_move = STOP
        self._pose = Pose(0.0, 0.0, 0.0)
        self._requested_at = self._odometry_at = -inf
        self._well_at = inf  # With autostart, the first wait for the robot has no limit.
        self._braking_since: float | None = None
        self._has_braked = False
        self._sent: deque[tuple[float, Command]] = deque()
        self._is_parked = False
        self._saw_other_zero = self.has_slowed = self.is_driving = False
        self._leeway = Leeway()
        self.needs = Needs(settings.speed)
        self.footprint = Footprint(settings)
        self.lasers = Lasers()
        self._kinematics = (Car if settings.vehicle == "car" else Differential)(self.footprint)
        self._lookout = Lookout(settings, self._kinematics, self.lasers, may_slow=may_slow)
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

    def saw_odometry(self, now: float, pose: Pose) -> None:
        """Note that sound odometry came."""
        self._odometry_at, self._pose = now, pose
        self._kinematics.see(now, pose)

    def saw_scan(self, now: float, origin: Origin, view: View | None) -> None:
        """Take a laser scan. From the first one on, their absence stops the robot too."""
        self.lasers.see(now, origin, view, self._pose)
        self._look()

    def _look(self) -> None:
        self._leeway = self._lookout.leeway(self._last_move, self.needs, self._pose)

    def request(self, now: float, command: Command) -> None:
        """Take the command that the learner or follower wants."""
        # From an idle spell until the first move, the topic is not ours.
        self._is_parked = self.needs.is_idle or (self._is_parked and command == STOP)
        if self._saw_other_zero and command != STOP:
            self._give_way()
        self._requested_at, self._saw_other_zero = now, False
        ceiling = Command(self.needs.speed, self._settings.max_turn_rate)
        limited = self._kinematics.limited(command, ceiling)
        self._request = limited if isfinite(sum(command)) and not self._is_parked else STOP
        if self._is_parked:
            self._last_move, self._leeway = STOP, self._leeway._replace(obstacle="")
        if self._request != STOP:
            self._last_move = self._request
            self._look()

    @property
    def must_yield(self) -> bool:
        """Whether the present request cannot pass as it is, for what the lasers see."""
        return self._request != STOP and (self._leeway.share < 1 or bool(self._leeway.obstacle))

    def state(self, now: float) -> GuardState:
        """Return how things stand."""
        return GuardState(
            self.stop_reason(now),
            self._leeway.obstacle,
            self._leeway.advised_speed,
            self.has_slowed,
            self.is_driving,
            bool(self._stopped),
            self._stopped not in ("", NOT_STARTED),
        )

    def stop_reason(self, now: float) -> str:
        """Return why the robot may not move, or nothing."""
        outage = self._outage(now)
        if outage and now - self._well_at > self._settings.restart_timeout:
            self.stop(f"for too long there was {outage}")
        if not outage or self.needs.is_idle:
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
        # A zero may be from our own controller, if it missed us. Its next request will tell.
        self._saw_other_zero = command == STOP
        if command != STOP:
            self._give_way()

    @property
    def _leaves_the_topic(self) -> bool:
        return self._is_parked or self.needs.is_idle

    def _give_way(self) -> None:
        self.stop(f"another node sent a command on {self._settings.cmd_topic}")

    def output(self, now: float) -> Command | None:
        """Return what to send now. None leaves the topic to others, once the robot is stopped."""
        command = self._decide(now)
        if command is not None:
            while self._sent and self._sent[0][0] < now - _ECHO_S:
                self._sent.popleft()
            self._sent.append((now, self.echo_of(command)))
        self.is_driving = command is not None and (self.is_driving or command != STOP)
        return command

    def _decide(self, now: float) -> Command | None:
        is_parked = self._leaves_the_topic
        if not (self.stop_reason(now) or is_parked):
            self._braking_since, self._has_braked = None, False
            if self._leeway.obstacle or self._request == STOP:
                return STOP
            self.has_slowed |= self._leeway.share < 1
            return Command(*(self._leeway.share * rate for rate in self._request))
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
        if blindness := self.lasers.outage(now):
            return blindness
        if now - self._requested_at > self._settings.timeout:
            return "no command from the controller"
        return ""
