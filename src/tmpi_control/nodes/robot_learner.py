"""The learner node on a real robot."""

from __future__ import annotations

from functools import partial

from tmpi_control.control.exercise import ExerciseFirst
from tmpi_control.errors import RunError
from tmpi_control.learning.tmpi_pooled import TmpiPooled
from tmpi_control.nodes.bases.robot_controller import RobotControllerNode
from tmpi_control.nodes.parts.episodes import Episodes
from tmpi_control.runs.prepare import resumes_this_robot, start_learner
from tmpi_control.safety.car_arena import arena_for
from tmpi_control.settings import Job
from tmpi_control.vehicle.drives import Drive

_DOUBT = 1.1


class RobotLearnerNode(RobotControllerNode):
    """Runs the exercise and the episodes inside the arena."""

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        learner, progress = start_learner(self.settings)
        self._arena = arena_for(self.settings, progress.episodes)
        self._episodes = Episodes(self, learner, progress, self._arena, self.defer)
        self._exercise = None
        if isinstance(learner, TmpiPooled) and not resumes_this_robot(self.settings):
            learn = partial(self._learn_from_exercise, learner)
            self._exercise = ExerciseFirst(
                self.settings, self._episodes.loop, self._arena, learn, self.defer
            )
        self.drive(self._exercise or self._episodes.loop, self._arena)

    def _learn_from_exercise(self, learner: TmpiPooled, drives: list[Drive]) -> None:
        learner.learn_afresh(drives)
        self._episodes.checkpoints.save()
        estimate, settings = learner.estimator.estimate, self.settings
        delay = estimate.model.time_to_obey(settings.speed) if estimate else 0.0
        if delay > _DOUBT * settings.max_delay:
            raise RunError(
                f"the robot takes {delay:.2f} s to obey, but the arena and the guard allow for "
                f"{settings.max_delay:g} s: raise max_delay, and resume"
            )

    def own_stop_reason(self) -> str:
        """Stand while paused, and before an obstacle: episodes cannot steer round one."""
        return "paused" if self._episodes.paused else self.guard.state.obstacle

    def report(self, stop_reason: str) -> None:
        """Report why the robot stands or nothing is learned, and end after the last episode."""
        loop = self._episodes.loop
        exercising = self._exercise and self._exercise.is_exercising
        activity = "learning: starts, stops and turns" if exercising else "learning"
        self.status.report(activity, stop_reason or loop.learner.trouble)
        self.finished = loop.done

    def draw(self) -> None:
        """Show the episode's line, and the arena."""
        self.scene.show_line(self._episodes.loop.line, self.settings.goal_offset)
        if self._arena.centre:
            self.scene.show_arena(self._arena.centre, self.settings.arena_radius)

    def close(self) -> None:
        """Stop the robot, and save what has been learned."""
        super().close()
        self._episodes.close()
