"""What a following run steers by, and the better policy that it leaves behind."""

from __future__ import annotations

from dataclasses import replace

from tmpi_control.errors import InputError
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.learning.policy import Policy
from tmpi_control.runs.folder import RunFolder
from tmpi_control.runs.policy_file import StoredPolicy, read_policy, save_policy
from tmpi_control.settings import Job, Settings
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.estimate import Estimate


def policy_to_follow(settings: Settings) -> StoredPolicy | None:
    """Return the policy if the controller can use it, or raise InputError; None if it has none."""
    if not settings.policy:
        if settings.controller == "pure_pursuit":
            return None
        raise InputError("following needs a 'policy', or else 'controller' pure_pursuit")
    stored = read_policy(settings.policy)
    policy = stored.policy
    if isinstance(policy, PlannedPolicy) or settings.controller == "pure_pursuit":
        return stored
    if not stored.progress.learned or policy.settings.algorithm == "tmpi_pooled":
        raise InputError(f"policy {settings.policy} has learned nothing yet")
    if settings.controller != "policy":
        raise InputError(f"controller {settings.controller} needs a policy of tmpi_pooled")
    if policy.settings.task != "tracking":
        raise InputError(
            f"policy {settings.policy} was learned with task distance, so it may drive a path "
            "backwards: learn with task tracking, or with algorithm tmpi_pooled"
        )
    return stored


class GrowingPolicy:
    """Goes on learning a stored policy from the driving, and keeps the best in the run folder."""

    def __init__(self, stored: StoredPolicy, settings: Settings, folder: RunFolder) -> None:
        from tmpi_control.learning.tmpi_pooled import TmpiPooled  # Only a run waits for scipy.

        self._stored, self._file = stored, folder.policy
        # A rehearsal's settings must not pass for the real robot's, nor the other way round.
        is_same_robot = stored.is_of(sim=settings.sim)
        self._job: Job = stored.job if is_same_robot else "follow"
        learned_with = replace(stored.policy.settings, sim=settings.sim)
        self._learner = TmpiPooled(learned_with, while_following=True)
        self.lessons = stored.lessons if is_same_robot else []
        """What is known of routes."""
        stored.hand_to(self._learner)
        self.save()

    @property
    def policy(self) -> Policy:
        """The best so far."""
        return self._learner.policy()

    @property
    def changes(self) -> int:
        """How often the robot was found to have changed."""
        return self._learner.estimator.changes

    def learn(self, drive: Drive) -> Estimate | None:
        """Learn from a drive. If that gives a new model, save it and return it."""
        before = self.policy
        self._learner.learn_also(drive)
        if self.policy is before:
            return None
        self.save()
        return self._learner.estimator.estimate

    def save(self) -> None:
        """Write the policy."""
        save_policy(
            self._file, self._learner, self._stored.progress, self._job, self.lessons.copy()
        )
