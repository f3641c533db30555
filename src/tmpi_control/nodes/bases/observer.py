"""What the nodes that only watch a run share."""

from __future__ import annotations

from math import inf

from tmpi_control.errors import InputError
from tmpi_control.nodes.bases.node import TmpiNode, steady_now
from tmpi_control.runs.folder import RunFolder
from tmpi_control.settings import Job

_IN_TRANSIT_S = 0.1


class ObserverNode(TmpiNode):
    """Writes into the run folder, and outlives the controller so as to miss nothing of it."""

    tick_period = 0.2

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        self.folder = RunFolder(self.settings.out)
        if not (self.settings.out and self.folder.config.exists()):
            raise InputError(f"the {name} node needs 'out', the folder of a run that has begun")
        self._driven_until = inf

    def must_linger(self) -> bool:
        """Wait for the controller's end, and for its last messages."""
        if self._driven_until == inf and not self.folder.is_being_driven():
            self._driven_until = steady_now()
        return steady_now() < self._driven_until + _IN_TRANSIT_S
