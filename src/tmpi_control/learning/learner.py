"""The interface between the control loop and any way of learning to steer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from tmpi_control.learning.experience import Observation, Trajectory
from tmpi_control.learning.own_setting import OwnSetting
from tmpi_control.learning.policy import Policy
from tmpi_control.settings import Settings

Arrays = Mapping[str, NDArray[Any]]


class Learner(ABC):
    """An episode is `begin`, `act` on each state, then `keep` and `learn`, or else `discard`."""

    fixed_settings: tuple[str, ...] = ()
    """The settings that must stay the same for stored knowledge to hold."""
    inherited_settings: tuple[str, ...] = ()
    """The settings that stored knowledge brings to any job, unless others are given."""
    trouble = ""
    """What the user should know, such as why nothing is being learned."""
    Setting = OwnSetting
    """Declares a setting of a subclass's own, as in `rate = Learner.Setting(0.8)`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def begin(self, episode: int) -> None:  # noqa: B027
        """Start an episode; `episode` counts those learned from so far."""

    @abstractmethod
    def act(self, observation: Observation) -> float:
        """Return a turn rate. This is called on an episode's last state too."""

    def keep(self) -> None:  # noqa: B027
        """Make final what `act` learned since `begin`."""

    def learn(self, trajectory: Trajectory) -> None:  # noqa: B027
        """Learn from an episode. On a real robot this runs in a thread, while `act` goes on."""

    def discard(self) -> None:  # noqa: B027
        """Undo what `act` learned since `begin`: the robot was not answering our commands."""

    @abstractmethod
    def policy(self) -> Policy:
        """Return the greedy policy, which later learning does not change."""

    def knowledge(self) -> Arrays:
        """Return the numeric arrays from which `restore` carries on."""
        return {}

    def restore(self, knowledge: Arrays) -> None:  # noqa: B027
        """Take up what `knowledge` returned."""

    def take_over(self, policy: Policy, knowledge: Arrays) -> None:
        """Take up a stored policy. For most learners, all of it follows from `knowledge`."""
        self.restore(knowledge)


class Greedy(Learner):
    """Drives a given policy, and learns nothing."""

    def __init__(self, settings: Settings, policy: Policy) -> None:
        super().__init__(settings)
        self._policy = policy
        self._pilot = policy.pilot()

    def act(self, observation: Observation) -> float:
        """Return the policy's turn rate."""
        return self._pilot(observation)

    def policy(self) -> Policy:
        """Return the given policy."""
        return self._policy
