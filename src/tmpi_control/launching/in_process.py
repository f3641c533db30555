"""Running a simulated learning run in this process, with no ROS."""

from __future__ import annotations

from contextlib import ExitStack, closing

from tmpi_control.analysis.progress import ProgressLines, say
from tmpi_control.launching.plan import RunPlan
from tmpi_control.learning.loop import EpisodeResult, LearningLoop
from tmpi_control.report.closing import close_run
from tmpi_control.runs.checkpoints import Checkpoints
from tmpi_control.runs.episodes_csv import EpisodesCsv
from tmpi_control.runs.prepare import start_learner
from tmpi_control.runs.records import EpisodeRecord
from tmpi_control.signals import EndRequest
from tmpi_control.sim.drive import drive
from tmpi_control.sim.robot import SimulatedRobot


def learn_in_process(plan: RunPlan, end_requested: EndRequest) -> None:
    """Do what the simulator, learner, metrics and recorder nodes would do together."""
    settings, folder = plan.settings, plan.folder
    say(*plan.introduction(with_ros=False))
    learner, progress = start_learner(settings)
    csv, lines = EpisodesCsv(folder), ProgressLines(settings.episodes)
    robot = SimulatedRobot(settings)
    with ExitStack() as stack:
        recording = None
        if settings.record:
            from tmpi_control.bags.recorded_robot import RecordedRobot

            robot = recording = stack.enter_context(closing(RecordedRobot(settings, folder.bag)))

        def announce(records: list[EpisodeRecord]) -> None:
            if recording:
                recording.add_episodes(records)
            lines.add(csv.add(records))

        def on_episode(result: EpisodeResult) -> None:
            checkpoints.on_episode(result)
            loop.done |= bool(end_requested)

        checkpoints = Checkpoints(folder, learner, progress, announce)
        loop = LearningLoop(learner, on_episode, progress=progress)
        drive(loop, robot)
        checkpoints.save()
    close_run(folder)
