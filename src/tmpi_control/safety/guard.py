"""The rules of the guard, which alone decides what reaches the robot. Times are steady seconds."""

from __future__ import annotations

from collections import deque
from math import inf, isfinite

from tmpi_control.geometry import STOP, Command, clamp
from tmpi_control.settings import Settings

NOT_STARTED = "not started"
_BRAKING_S = 1.0
_SCAN_TIMEOUT_S = 1.0
_ECHO_S = 1.0


class Guard:
    """Passes on limited commands while all is well, and zero otherwise."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stopped = "" if settings.autostart else NOT_STARTED
        self._request = STOP
        self._requested_at = self._odometry_at = self._scan_at = -inf
        self._well_at = inf  # With autostart, the first wait for the robot has no limit.
        self._braking_since: float | None = None
        self._has_braked = False
        self._sent: deque[tuple[float, Command]] = deque()
        self._obstacle = self._saw_other_zero = False
        self.speed = settings.speed
        """The ceiling on the speed."""
        self.expects_scan = False
        self.link_problem = ""
        """What is wrong between us and the robot's command topic, if anything."""

    def start(self, now: float) -> None:
        """Allow motion."""
        self._stopped, self._request, self._well_at = "", STOP, now

    def stop(self, reason: str) -> None:
        """Forbid motion until the next `start`."""
        self._stopped = self._stopped or f"stopped: {reason}"

    def saw_odometry(self, now: float) -> None:
        """Note that sound odometry came."""
        self._odometry_at = now

    def saw_scan(self, now: float, *, obstacle: bool) -> None:
        """Note a laser scan. From the first one on, their absence stops the robot too."""
        self._scan_at, self._obstacle, self.expects_scan = now, obstacle, True

    def request(self, now: float, command: Command) -> None:
        """Take the command that the learner or follower wants."""
        settings = self._settings
        if self._saw_other_zero and command != STOP:
            self._give_way()
        self._requested_at, self._saw_other_zero = now, False
        # Only forwards: nothing watches behind the robot.
        speed = min(max(command.speed, 0.0), self.speed)
        limited = Command(speed, clamp(command.turn_rate, settings.max_turn_rate))
        self._request = limited if isfinite(sum(command)) else STOP

    def hindrance(self, now: float) -> str:
        """Return why the robot may not move, or nothing."""
        outage = self._outage(now)
        if outage and now - self._well_at > self._settings.restart_timeout:
            self.stop(f"for too long there was {outage}")
        if not outage:
            self._well_at = now
        if self._stopped:
            return (
                f"{self._stopped}; {outage}"
                if outage and outage not in self._stopped
                else self._stopped
            )
        return outage or ("an obstacle is in the way" if self._obstacle else "")

    def saw_on_command_topic(self, now: float, command: Command) -> None:
        """Give way, until started again, if a command on the robot's topic is not one of ours."""
        if any(command == sent for _, sent in reversed(self._sent)):
            return
        # A zero may be from our own controller, if it missed us. Its next request will tell.
        self._saw_other_zero = command == STOP
        if command != STOP:
            self._give_way()

    def _give_way(self) -> None:
        self.stop(f"another node sent a command on {self._settings.cmd_topic}")

    def output(self, now: float) -> Command | None:
        """Return what to send now. None leaves the topic to others, once the robot is stopped."""
        command = self._decide(now)
        if command is not None:
            while self._sent and self._sent[0][0] < now - _ECHO_S:
                self._sent.popleft()
            self._sent.append((now, command))
        return command

    def _decide(self, now: float) -> Command | None:
        if not self.hindrance(now):
            self._braking_since, self._has_braked = None, False
            return self._request
        if self._has_braked:
            return None
        # With the link down our zeros may be lost, so they go on until it is back.
        if self._braking_since is None or self._odometry_is_stale(now):
            self._braking_since = now
        self._has_braked = now - self._braking_since >= _BRAKING_S
        return STOP

    def _odometry_is_stale(self, now: float) -> bool:
        return now - self._odometry_at > self._settings.timeout

    def _outage(self, now: float) -> str:
        if self._odometry_is_stale(now):
            return f"no odometry on {self._settings.odom_topic} (NaN or a repeated stamp is none)"
        if self.link_problem:
            return self.link_problem
        if self.expects_scan and now - self._scan_at > _SCAN_TIMEOUT_S:
            return "no laser scan (scan_topic none drives without one)"
        if now - self._requested_at > self._settings.timeout:
            return "no command from the controller"
        return ""
