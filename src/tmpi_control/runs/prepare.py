"""Everything that is checked and decided before a run starts, so that bad input starts nothing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tmpi_control.errors import InputError
from tmpi_control.learning.learner import Learner
from tmpi_control.learning.loop import Progress
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.learning.registry import learner_class, make_learner
from tmpi_control.runs.following import policy_to_follow
from tmpi_control.runs.policy_file import StoredPolicy, read_policy
from tmpi_control.safety.room import fit_to_arena
from tmpi_control.settings import ALGORITHMS, Job, Settings, read_given, resolve
from tmpi_control.settings.resolve import values_of

_NOT_RESUMED = ("out", "resume", "policy", "autostart", "record", "rviz", "sim")


def prepare(job: Job, given: Mapping[str, object]) -> Settings:
    """Return a run's settings, having tried every file that they name but the path's."""
    chosen, inherited = read_given(job, given), {}
    if start := chosen.get("resume") or chosen.get("policy"):
        stored = read_policy(start)
        same_robot = stored.is_of(sim=chosen.get("sim", job == "learn"), job=job)
        if job != "follow":
            inherited = _inherited(
                job, stored, everything=same_robot and bool(chosen.get("resume"))
            )
        inherited |= _vehicle_of(
            stored, "differential" if job == "learn" else chosen.get("vehicle")
        )
    settings = resolve(job, **inherited | chosen)
    if job == "robot":
        settings = fit_to_arena(settings, {*chosen, *inherited.keys() - {"speed"}})
    if job == "follow":
        policy_to_follow(settings)
    else:
        start_learner(settings)
    return settings


def _vehicle_of(stored: StoredPolicy, chosen: str | None) -> dict[str, Any]:
    """Return the setting that a policy brings. A table steers any vehicle."""
    if not isinstance(stored.policy, PlannedPolicy):
        return {"vehicle": stored.policy.settings.vehicle}
    if chosen not in (None, kind := stored.policy.model.kind):
        raise InputError(f"policy {stored.path} was learned with vehicle {kind}, not {chosen}")
    return {"vehicle": kind}


def _inherited(job: Job, stored: StoredPolicy, *, everything: bool) -> dict[str, Any]:
    values = values_of(job, stored.policy.settings)
    # A file never decides what code is imported: a learner of one's own must be named again.
    if values["algorithm"] not in ALGORITHMS:
        del values["algorithm"]
    if everything:
        return {name: value for name, value in values.items() if name not in _NOT_RESUMED}
    names = ["algorithm"]
    if "algorithm" in values:
        learner = learner_class(values["algorithm"])
        names += learner.inherited_settings
        if job == "learn":  # A simulation's speeds must not reach a real robot unasked.
            names += learner.fixed_settings
    return {name: values[name] for name in names if name in values}


def start_learner(settings: Settings) -> tuple[Learner, Progress]:
    """Return the learner as `resume` or `policy` leaves it, and how far it has come."""
    learner = make_learner(settings)
    if not (start := settings.resume or settings.policy):
        return learner, Progress()
    stored = read_policy(start)
    stored.teach(learner)
    return learner, stored.progress if settings.resume else Progress()


def resumes_this_robot(settings: Settings) -> bool:
    """Tell whether a robot's run carries on with a model that has seen that robot's traits."""
    if not settings.resume:
        return False
    stored = read_policy(settings.resume)
    is_fitted = isinstance(stored.policy, PlannedPolicy) and stored.policy.estimate.steps > 0
    return is_fitted and stored.is_of(sim=settings.sim, job="robot")
