"""What a study shows, in sentences: who learned fastest, if the intervals tell."""

from __future__ import annotations

from collections.abc import Sequence

from tmpi_control.analysis.measures import is_surely_sooner
from tmpi_control.analysis.study import Result, Study

_GIVEN_THE_KINEMATICS = "tmpi_pooled"


def verdicts(study: Study) -> list[str]:
    """Return a sentence for each task, and one more where `tmpi_pooled` hides the contest."""
    lines = []
    for task in study.tasks:
        results = study.on(task)
        lines.append(f"Task {task}: {_verdict(results, study.trials)}")
        others = [
            r for r in results if r.settings.get("algorithm", r.learner) != _GIVEN_THE_KINEMATICS
        ]
        if 1 < len(others) < len(results):
            lines.append(
                f"Without {_GIVEN_THE_KINEMATICS}, which is given the kinematics: "
                + _verdict(others, study.trials)
            )
    return lines


def _verdict(results: Sequence[Result], trials: int) -> str:
    reliable = [result for result in results if result.measures.trials_reliable == trials]
    if not reliable:
        return "no learner's greedy policy reached 99% success in every trial."
    first = min(reliable, key=lambda result: result.measures.transitions_to_reliable.mean or 0)
    reached = (
        f"99% success after {first.measures.transitions_to_reliable.mean or 0:,.0f} transitions"
    )
    if len(results) == 1:
        return f"{first.learner} reached {reached}."
    if trials == 1:
        return "one trial gives no intervals, so the learners are not ranked."
    level = [
        rival.learner
        for rival in results
        if rival is not first and not is_surely_sooner(first.measures, rival.measures, trials)
    ]
    if level:
        rest = " It is ahead of the rest." if len(level) < len(results) - 1 else ""
        return (
            f"no clear winner. {first.learner} reached {reached}, but the 95% intervals do not "
            f"set it apart from {'; '.join(level)}.{rest}"
        )
    return f"{first.learner} learned fastest, with {reached}."


def describe_method(study: Study) -> list[str]:
    """Return how the study was run, and whether that is how the paper's was."""
    method = (
        f"Trials: {study.trials}, of {study.episodes} episodes each, with seeds from "
        f"{study.first_seed}. Figures are means with 95% confidence intervals."
    )
    if study.is_the_papers:
        kind = "The settings are the paper's. Its figures stand beside the rows that it ran."
    elif not study.settings:
        kind = (
            "This study did not record its settings, so it is not compared with the paper. Its "
            "transitions to best are those to the lowest point of the curve."
        )
    elif study.sweep:
        kind = f"This is not the paper's experiment: it sweeps {study.sweep}."
    elif study.differences_from_paper:
        names = ", ".join(study.differences_from_paper)
        kind = f"This is not the paper's experiment: it differs in {names}."
    else:
        kind = (
            "The task is the paper's, but no row is: it ran tmpi as printed, and baselines "
            "that keep exploring."
        )
    return [method, kind]
