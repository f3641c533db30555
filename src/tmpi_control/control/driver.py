"""Running a loop on a robot that does not wait for us, and whose odometry may be anything."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from math import inf
from typing import Protocol

from tmpi_control.errors import RunError
from tmpi_control.geometry import STOP, Command, Pose, distance_between
from tmpi_control.safety.arena import Arena
from tmpi_control.safety.blindness import Blindness
from tmpi_control.safety.collision_monitor import CollisionMonitor
from tmpi_control.safety.odometry import Odometry, Reading
from tmpi_control.safety.refusals import Refusal, Refusals
from tmpi_control.safety.sign_of_life import SignOfLife
from tmpi_control.settings import Settings
from tmpi_control.vehicle.drives import SentCommand

THREAD_SWITCH_S = 0.0002
"""How long a thread that learns may keep the interpreter from a step."""
_STANDING_S = 0.25
_AFTER_A_SIGN = 0.4
_RESTING = "waiting for the robot to be at rest, before it carries on"
_STUCK = "the robot does not move, or its odometry is frozen"


class Loop(Protocol):
    """The learning loop or the following loop."""

    commands: deque[SentCommand]

    def step(self, time: float, pose: Pose) -> Command:
        """Take the pose at the next step, and return the command."""

    def interrupt(self, reason: str) -> None:
        """Take note that the motion up to now was broken off."""


class Driver:
    """Steps a loop at its own pace on sound odometry, and stands still otherwise."""

    def __init__(
        self,
        settings: Settings,
        loop: Loop,
        halt: Callable[[str], None],
        arena: Arena | None = None,
        on_stuck: Callable[[], None] | None = None,
        monitor: CollisionMonitor | None = None,
    ) -> None:
        """`halt` must stop the robot until the user starts it.

        A jump does that without an `arena`, and a robot that is stuck without `on_stuck`.
        The loop's `monitor` is told each pose and each command.
        """
        self._settings = settings
        self._loop = loop
        self._halt = halt
        self._arena, self._on_stuck, self._monitor = arena, on_stuck, monitor
        self._sign_of_life: SignOfLife | None = None
        self._odometry = Odometry(settings)
        self._refusals = Refusals(settings)
        self._blindness = Blindness(settings.max_delay)
        self._command = STOP
        self._held = self._has_driven = self._has_moved = False
        self.time = self._last_step = self._rest_until = -inf
        self.is_idle = False
        """While there is nothing to do, others may move the robot and its odometry."""
        self.share_passed = 1.0
        """How much of the commands is known to reach the robot."""
        self.trouble = ""
        """Why the robot is resting for a moment, if it is."""

    def hold(self, reason: str) -> None:
        """Stand still for a reason, until this is called with none."""
        if reason:
            self._break_off(reason)
            self.trouble = _RESTING if self._has_driven else ""
        self._held = bool(reason)

    def try_again(self, reason: str) -> None:
        """Break off any motion, and carry on after a rest."""
        if self._command != STOP:
            self._break_off(reason)

    def allow_speed(self, speed: float) -> None:
        """Expect the robot to go this fast, so that it is not taken for a jump of the odometry."""
        self._odometry.top_speed = max(self._odometry.top_speed, speed)
        if self._monitor:
            self._monitor.allow_speed(speed)

    def on_odometry(self, stamp: float, arrival: float, pose: Pose) -> Command | None:
        """Return the command that is now in force, or None for a message that is of no use."""
        reading = self._odometry.read(stamp, arrival, pose)
        if reading is None:
            return None
        self.time = reading.time
        if self._monitor:
            self._monitor.add_pose(stamp, arrival, pose)
        if reading.fault and self._has_driven and not self.is_idle:
            self._recover(reading)
        has_moved = self._watch(pose)
        self._has_moved |= has_moved and self._has_driven
        refusal = self._refusals.of_a_spot_turn(
            self.time, pose, self._command, self._odometry.noise
        )
        if refusal and self._has_moved and self._arena:  # A car could not be brought back.
            self._refused(refusal)
        if self.is_idle:
            self._stand_by(has_moved)
        elif self._held:
            self._rest()
        elif self._is_step_due():
            self._step(reading.time, pose)
        if self._command.speed and self._is_blind():
            self._stuck()
        if self._monitor:
            self._monitor.add_command(self._command)
        return self._command

    def _watch(self, pose: Pose) -> bool:
        """Tell whether the robot has just shown some motion."""
        blindness, before = self._blindness, self._blindness.seen_at
        held = self._command.scaled(self.share_passed)
        blindness.see(self.time, pose, held, self._odometry.noise)
        if self._sign_of_life and blindness.seen_at != before:
            self._sign_of_life = None
            blindness.forgive(_AFTER_A_SIGN)
            self.try_again("")
        return blindness.seen_at != before

    def _stand_by(self, has_moved: bool) -> None:
        self.try_again("")
        self._refusals.forget_motion()
        self.trouble = ""
        if has_moved:
            self._rest_until = max(self._rest_until, self.time + _STANDING_S)

    def _stuck(self) -> None:
        self._break_off(_STUCK)
        settings = self._settings
        sign = self._sign_of_life or SignOfLife(settings.max_delay, settings.max_turn_rate)
        # A robot whose turns have shown, but still not its driving, has lost its position.
        is_hopeless = sign.is_hopeless or self._blindness.forgiven > 0 or not self._on_stuck
        is_hopeless |= settings.vehicle == "car"  # It has no way to give a sign.
        if self._on_stuck and (is_hopeless or sign.ends_the_goal):
            self._on_stuck()
        self._sign_of_life = None if is_hopeless else sign
        if is_hopeless:
            self._blindness.forgive()
            self._stop_until_started(_STUCK)

    def _is_blind(self) -> bool:
        blindness = self._blindness
        if blindness.is_too_long or not self._arena:
            return blindness.is_too_long
        next_way = abs(self._command.speed) * self._odometry.period
        return blindness.travel + next_way > self._arena.room_ahead(
            blindness.seen_at, blindness.turn
        )

    def _is_step_due(self) -> bool:
        # The message nearest to the due time is the one to act on, even if it comes a little early.
        due = self._last_step + self._settings.step - 0.51 * self._odometry.period
        return self.time >= max(due, self._rest_until)

    def _step(self, time: float, pose: Pose) -> None:
        self._last_step, self._has_driven, self.trouble = time, True, ""
        noise = self._odometry.noise
        if self._arena:
            self._arena.noise = noise.position
        if self.share_passed < 1:
            self._refusals.forget_motion()
        if self._sign_of_life:
            self._ask_for_a_sign(self._sign_of_life.command(time))
        elif refusal := self._refusals.of_a_step(time, pose, self._loop.commands, noise):
            self._refused(refusal)
        else:
            self._command = self._loop.step(time, pose)

    def _ask_for_a_sign(self, turn: Command | None) -> None:
        if turn:
            self._command = turn
            self._loop.commands.append((self.time, *turn))
        else:
            self._stuck()

    def _refused(self, refusal: Refusal) -> None:
        self._break_off(refusal.reason)
        if refusal.is_final:
            self._stop_until_started(refusal.reason)

    def _recover(self, reading: Reading) -> None:
        self._break_off(reading.fault)
        if reading.lost:
            # Either the robot drove on or its odometry was reset, and we cannot tell which.
            raise RunError(
                f"{reading.fault}, in which the pose changed so much that the robot's place is "
                "unknown. Check where it stands, and begin again; learning can be resumed"
            )
        if not reading.jumped_from or self._has_caught_up(reading.jumped_from, reading.pose):
            return
        if self._arena:
            self._arena.follow_jump(reading.jumped_from, reading.pose)
        else:
            self._stop_until_started(f"{reading.fault}, so the path may no longer be where it was")

    def _has_caught_up(self, before: Pose, after: Pose) -> bool:
        """Tell whether a jump is that of a frozen pose to where the robot has gone meanwhile."""
        blindness = self._blindness
        return blindness.is_frozen and distance_between(before, after) < 1.2 * blindness.travel

    def _stop_until_started(self, reason: str) -> None:
        self._held = True
        self._halt(reason)

    def _break_off(self, reason: str) -> None:
        self._loop.interrupt(reason)
        self._refusals.forget_motion()
        if self._command != STOP:
            self._loop.commands.append((self.time + 1e-6, *STOP))
        self._command, self.trouble = STOP, reason
        self._rest()

    def _rest(self) -> None:
        """Wait until the robot has surely stopped, so that we know what it is answering."""
        if self._has_driven:
            self._rest_until = self.time + self._settings.max_delay
