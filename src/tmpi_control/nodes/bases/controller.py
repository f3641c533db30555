"""What the nodes that steer share: the run folder, a status, and the scene."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from tmpi_control.nodes.bases.node import TmpiNode
from tmpi_control.nodes.parts.markers import Scene
from tmpi_control.nodes.parts.status import StatusReporter
from tmpi_control.runs.folder import RunFolder
from tmpi_control.runs.given_path import create_run
from tmpi_control.runs.prepare import prepare
from tmpi_control.settings import Job, Settings

_SCENE_PERIOD_S = 0.2


class ControllerNode(TmpiNode):
    """The learner or the follower."""

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        self.folder = RunFolder(self.settings.out)
        self.status = StatusReporter(self)
        self.scene = Scene(self)
        self._has_recorder = not self.settings.record
        self._ticks = 0

    def settings_from(self, given: dict[str, Any]) -> Settings:
        """Check the settings fully, and make the run folder if no launcher has."""
        settings = prepare(self.job, given)
        if settings.out and RunFolder(settings.out).config.exists():
            return settings
        settings, folder, path = create_run(self.job, settings)
        for line in path.summary() if path else ():
            self.get_logger().info(line)
        return replace(settings, out=str(folder.path))

    def awaits_recorder(self) -> bool:
        """Tell whether to wait, so that the bag misses nothing."""
        if not self._has_recorder:
            # The recorder subscribes to the status last, once it hears the rest.
            listeners = self.get_subscriptions_info_by_topic(self.resolve_topic_name("status"))
            self._has_recorder = any(listener.node_name == "recorder" for listener in listeners)
        return not self._has_recorder

    def draw(self) -> None:
        """Bring the scene up to date."""

    def tick(self) -> None:
        """Publish the scene now and then."""
        self._ticks += 1
        if self._ticks % round(_SCENE_PERIOD_S / self.tick_period) == 0:
            if self.scene.is_watched:
                self.draw()
            self.scene.publish()
