"""The learning loop. The nodes, --no-ros, evaluation, the study and bag replay all drive it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tmpi_control.geometry import STOP, Command, Line, Pose
from tmpi_control.learning.experience import Observation, Trajectory
from tmpi_control.learning.learner import Learner
from tmpi_control.task.episode import ABORTED, OUT_OF_BOUNDS, Episode, Task, random_stream
from tmpi_control.vehicle.drives import command_memory


class Progress(NamedTuple):
    """How far learning has come, counted over all the runs that resumed one another."""

    episodes: int = 0
    learned: int = 0
    """Episodes that were not discarded; the exploration schedule goes by these."""
    total_steps: int = 0


@dataclass(frozen=True, slots=True)
class EpisodeResult:
    """A finished episode."""

    progress: Progress
    outcome: str
    steps: int
    cost: float
    reason: str
    """Why the episode was aborted, if it was."""
    line: Line
    trajectory: Trajectory


class Course:
    """Lays each episode's line relative to the robot, which is never moved by hand."""

    def __init__(self, task: Task, first_episode: int = 0) -> None:
        self._task = task
        self._random = random_stream(task.settings.seed, "starts", first_episode)

    def next_line(self, time: float, pose: Pose) -> Line | Command:
        """Return the next episode's line, or a command if the robot must move first."""
        return self._draw_line(pose)

    def _draw_line(self, pose: Pose) -> Line:
        return Line.seen_from(pose, *self._task.draw_start(self._random))

    def must_end(self, time: float, pose: Pose) -> str:
        """Return why an episode may not go on from this pose, or nothing."""
        return ""


class FixedCourse(Course):
    """Gives every episode the same line."""

    def __init__(self, line: Line) -> None:
        self._line = line

    def next_line(self, time: float, pose: Pose) -> Line:
        """Return the line."""
        return self._line


def run_now(work: Callable[[], None]) -> None:
    """Do the work at once: right when the robot waits for us."""
    work()


class LearningLoop:
    """Runs episode after episode: time and pose go in, and a command comes out."""

    def __init__(
        self,
        learner: Learner,
        on_episode: Callable[[EpisodeResult], None],
        *,
        episodes: int | None = None,
        progress: Progress = Progress(),  # noqa: B008
        course: Course | None = None,
        defer: Callable[[Callable[[], None]], object] = run_now,
    ) -> None:
        """Set up the loop; `defer` runs each policy update, followed by `on_episode`."""
        settings = learner.settings
        self.learner = learner
        self.progress = progress
        self.commands = command_memory(settings.step)
        self.line: Line | None = None
        self.done = False
        self._task = Task(settings)
        self._speed = settings.speed
        self._last_episode = progress.learned + (episodes or settings.episodes)
        self._course = course or Course(self._task, progress.episodes)
        self._on_episode = on_episode
        self._defer = defer
        self._episode = Episode(self._task)
        self._trajectory = Trajectory((), [], [])

    def step(self, time: float, pose: Pose) -> Command:
        """Take the pose at the next step, and return the command to hold until the one after."""
        command = None
        if self.line is not None:
            command = self._carry_on(time, pose, self.line)
        if command is None:
            command = STOP if self.done else self._begin(time, pose)
        self.commands.append((time, *command))
        return command

    def interrupt(self, reason: str) -> None:
        """Discard the episode under way: the robot's motion was no answer to our commands."""
        if self.line is not None:
            self.learner.discard()
            self._finish(self.line, ABORTED, reason, learn=False)

    def _begin(self, time: float, pose: Pose) -> Command:
        line = self._course.next_line(time, pose)
        if isinstance(line, Command):
            return line
        self.line = line
        self._episode = Episode(self._task)
        self._trajectory = Trajectory(tuple(self.commands), [], [])
        self.learner.begin(self.progress.learned)
        return self._act(Observation(*line.errors(pose), time, pose, line, self.commands))

    def _carry_on(self, time: float, pose: Pose, line: Line) -> Command | None:
        episode = self._episode
        delta, alpha = line.errors(pose)
        cost = episode.advance(delta, alpha)
        departed = episode.outcome is OUT_OF_BOUNDS
        command = self._act(
            Observation(delta, alpha, time, pose, line, self.commands, cost, departed)
        )
        reason = "" if episode.outcome else self._course.must_end(time, pose)
        if not (episode.outcome or reason):
            return command
        self.learner.keep()
        self._finish(line, episode.outcome or ABORTED, reason, learn=True)
        return None

    def _act(self, observation: Observation) -> Command:
        turn_rate = self.learner.act(observation)
        self._trajectory.observations.append(observation)
        self._trajectory.turn_rates.append(turn_rate)
        return Command(self._speed, turn_rate)

    def _finish(self, line: Line, outcome: str, reason: str, *, learn: bool) -> None:
        episode, (episodes, learned, total_steps) = self._episode, self.progress
        self.progress = Progress(episodes + 1, learned + learn, total_steps + episode.steps)
        self.done = self.progress.learned >= self._last_episode
        self.line = None
        result = EpisodeResult(
            self.progress, outcome, episode.steps, episode.cost, reason, line, self._trajectory
        )

        def update_and_report() -> None:
            if learn:
                self.learner.learn(result.trajectory)
            self._on_episode(result)

        self._defer(update_and_report)
