"""Keeping a car inside its arena: it goes only where full lock would still bring it round."""

from __future__ import annotations

from collections import deque
from math import ceil, copysign, exp, hypot, inf, tau

from tmpi_control.errors import RunError
from tmpi_control.geometry import Command, Line, Pose, along_arc, clamp, relative_to
from tmpi_control.safety.arena import Arena
from tmpi_control.safety.turning_circle import CircleGauge, TurningCircle
from tmpi_control.settings import Settings

_CREEP_SHARE, _CREEP_S = 0.3, 2.0
"""It starts slowly, so that its wheels have turned before it has gone far."""
_SPARE = 1.1
"""The way out is planned for an arena that is smaller by this factor."""
_ROUNDING_UP = 1.03
_CAUTION = 1.2
"""On the time that it takes to react."""
_LEAST_FREEDOM_S, _ROOMY_S = 1.0, 6.0
_PATIENCE_FOR_MOVES, _PATIENCE_FOR_EPISODES = 0.6, 1.5
"""In laps of its circle."""
_BEND_S = 0.4
_WIDEST_START_HEADING = 0.15


class CarArena(Arena):
    """It first drives its turning circle. After that, whatever it does, that is its way out."""

    def __init__(self, settings: Settings, first_episode: int = 0) -> None:
        super().__init__(settings, first_episode)
        self.circle: TurningCircle | None = None
        self._gauge = CircleGauge()
        self._trail: deque[tuple[float, Pose]] = deque()
        self._way_out = 0.0
        """The side to which it is at full lock, if it is."""
        self._waiting_since = inf

    def follow_jump(self, before: Pose, after: Pose) -> None:
        """Keep the centre in the same place on the floor when the odometry frame moves."""
        super().follow_jump(before, after)
        self._start_afresh()

    @property
    def _stopping_way(self) -> float:
        return self._settings.arena_radius - self._fence

    def _start_afresh(self) -> None:
        self._trail.clear()
        self._gauge = CircleGauge()

    def room_ahead(self, pose: Pose, turn: float) -> float:
        """Return the shortest way to the edge. A car turns only as it drives."""
        if self.circle:
            turn = min(
                turn, self._settings.speed * self._settings.max_delay / self.circle.radius / 2
            )
        return super().room_ahead(pose, turn)

    def homewards_from_the_fence(self, time: float, pose: Pose) -> Command | None:
        """Return full lock, from when nothing else is safe until there is room again."""
        if circling := self._see(time, pose):
            return circling
        return (
            self._until_free(time, _ROOMY_S, _PATIENCE_FOR_MOVES)
            if self._way_out
            else self._full_lock_unless_free(0.0)
        )

    def next_line(self, time: float, pose: Pose) -> Line | Command:
        """Return a line nearly straight ahead, once there is room, or as much as there will be."""
        if circling := self._see(time, pose):
            return circling
        assert self.circle
        wanted = self._room.settling_time + 2 * self.circle.reaction
        if lock := self._until_free(time, wanted, _PATIENCE_FOR_EPISODES):
            return lock
        straightened = self._after_reacting(0.0)
        # The line lies to the side on which there is more room.
        delta = copysign(
            self._settings.start_offset, -relative_to(straightened, self.centre or pose).y
        )
        alpha = self._random.uniform(-_WIDEST_START_HEADING, _WIDEST_START_HEADING)
        return Line.seen_from(straightened, delta, alpha)

    def must_end(self, time: float, pose: Pose) -> str:
        """End an episode where only full lock is left."""
        is_late = self._see(time, pose) or self._full_lock_unless_free(0.0)
        return "the car reached the edge of the arena" if is_late else ""

    def _see(self, time: float, pose: Pose) -> Command | None:
        """Take the next pose, and return a command until the turning circle is known."""
        trail, settings = self._trail, self._settings
        if trail and time - trail[-1][0] > settings.timeout + settings.step:
            self._start_afresh()
        self._place(pose)
        trail.append((time, self._pivot.under(pose)))
        while len(trail) > 2 and trail[1][0] <= time - _BEND_S:
            trail.popleft()
        if self.circle is None:
            self.circle = self._gauge.see(time, pose)
            if self.circle and self._needed(self.circle) > settings.arena_radius:
                raise self._refusal(self.circle)
        here, way = trail[-1][1], self._stopping_way
        stops = (along_arc(here, way, turn) for turn in (0.0, way * self._bend()))
        if any(self._from_centre(x, y) > settings.arena_radius for x, y, _ in stops):
            raise self._refusal(self.circle or self._gauge.guess())
        if self.circle:
            return None
        share = _CREEP_SHARE if self._gauge.seconds < _CREEP_S else 1.0
        return Command(share * settings.speed, share * settings.max_turn_rate)

    def _needed(self, circle: TurningCircle) -> float:
        """Return the arena's radius for the first circle, and for a little freedom after it."""
        freedom = self._settings.speed * (_CAUTION * circle.reaction + _LEAST_FREEDOM_S) / 2
        off_centre = max(hypot(circle.run_in, circle.radius), freedom)
        return _SPARE * (off_centre + hypot(circle.radius, self._stopping_way))

    def _refusal(self, circle: TurningCircle | None) -> RunError:
        settings = self._settings
        if circle is None:
            return RunError("the car drove to the edge of the arena without turning")
        needed = _ROUNDING_UP * max(self._needed(circle), settings.arena_radius)
        return RunError(
            f"the car's turning circle, of {circle.radius:.2f} m radius, does not fit in "
            f"arena_radius {settings.arena_radius:g} m at {settings.speed:g} m/s: "
            f"it needs {ceil(10 * needed) / 10:g} m"
        )

    def _bend(self) -> float:
        """Return the curvature of the last moments."""
        moved = relative_to(self._trail[0][1], self._trail[-1][1])
        if not self.circle or moved.x <= 0:
            return 0.0
        return clamp(moved.yaw / moved.x, 1 / self.circle.radius)

    def _after_reacting(self, straight_s: float) -> Pose:
        """Return where it is once it has left its present curve, and then driven straight."""
        assert self.circle
        speed = self._settings.speed
        way = speed * self.circle.reaction
        reacted = along_arc(self._trail[-1][1], way, way * self._bend())
        return along_arc(reacted, speed * straight_s, 0.0)

    def _reaches(self, straight_s: float) -> dict[float, float]:
        """Return how far out full lock to each side would take it, if given after this time."""
        assert self.circle
        radius, spare_s = self.circle.radius, (_CAUTION - 1) * self.circle.reaction
        pose = self._after_reacting(straight_s + spare_s + self._settings.step + _BEND_S / 2)
        stops = hypot(radius, self._stopping_way)  # Anywhere on its circle, it may have to stop.
        centres = {side: along_arc(pose, 0.0, 0.0, side * radius) for side in (1.0, -1.0)}
        return {side: self._from_centre(*c[:2]) + stops for side, c in centres.items()}

    def _until_free(self, time: float, seconds: float, laps: float) -> Command | None:
        """Return full lock until it could drive straight this long, or, as it waits, less."""
        self._waiting_since = min(self._waiting_since, time)
        assert self.circle
        patience = laps * tau * self.circle.radius / self._settings.speed
        seconds *= exp(-(time - self._waiting_since) / patience)
        lock = self._full_lock_unless_free(max(seconds, _LEAST_FREEDOM_S))
        if not lock:
            self._waiting_since = inf
        return lock

    def _full_lock_unless_free(self, seconds: float) -> Command | None:
        """Return full lock, unless there would still be a way out after driving straight."""
        assert self.circle
        if min(self._reaches(seconds).values()) < self._settings.arena_radius / _SPARE:
            self._way_out = 0.0
            return None
        reaches = self._reaches(0.0)
        self._way_out = self._way_out or min(reaches, key=lambda side: reaches[side])
        settings = self._settings
        return Command(settings.speed, self._way_out * self.circle.side * settings.max_turn_rate)


def arena_for(settings: Settings, first_episode: int = 0) -> Arena:
    """Return the arena that suits the vehicle."""
    return (CarArena if settings.vehicle == "car" else Arena)(settings, first_episode)
