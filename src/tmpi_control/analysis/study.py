"""Running a study's trials in parallel, and what comes of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs

from tmpi_control.analysis.measures import Measures, measure
from tmpi_control.analysis.optimum import optimal_steps
from tmpi_control.analysis.study_paper import PaperRow, differences_from_paper, paper_row, tuning_in
from tmpi_control.analysis.study_plan import StudyPlan
from tmpi_control.analysis.study_settings import PAPER_TRIALS, STUDIED
from tmpi_control.analysis.trial import Trial, run_trial
from tmpi_control.settings import SETTINGS, Settings
from tmpi_control.settings.declaration import as_plain

_TRIALS_PER_WORKER_AND_BATCH = 5


@dataclass(frozen=True)
class Result:
    """How one learner did on one task."""

    learner: str
    """The row's label, with any swept value."""
    task: str
    optimum_steps: float
    measures: Measures
    paper: PaperRow | None = None
    row: str = ""
    """The row's label alone."""
    swept: Any = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The algorithm, its tuning and own settings, and those that differ from the study's."""


@dataclass(frozen=True)
class Study:
    """The results, and how they came about. Without `settings`, that is not known."""

    trials: int
    episodes: int
    first_seed: int
    results: list[Result]
    settings: Mapping[str, Any] = field(default_factory=dict)
    sweep: str = ""
    differences_from_paper: list[str] = field(default_factory=list)

    @property
    def tasks(self) -> list[str]:
        """The tasks, in their order."""
        return list(dict.fromkeys(result.task for result in self.results))

    def on(self, task: str) -> list[Result]:
        """Return the results on one task."""
        return [result for result in self.results if result.task == task]

    @property
    def is_the_papers(self) -> bool:
        """Whether this is the paper's experiment, with at least one of its learners."""
        has_its_learner = any(result.paper for result in self.results)
        return has_its_learner and not (self.sweep or self.differences_from_paper)


def run_study(
    plan: StudyPlan,
    workers: int = -1,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Study:
    """Run the study. Trial k has seed `seed` + k, whichever worker runs it."""
    cells, trials = plan.cells, plan.trials
    jobs = [
        delayed(run_trial)(replace(cell.settings, seed=(cell.settings.seed + k) % 2**32), cell.own)
        for cell in cells
        for k in range(trials)
    ]
    problems = list(dict.fromkeys(_problem(cell.settings) for cell in cells))
    done: list[Trial] = []
    batch = _TRIALS_PER_WORKER_AND_BATCH * effective_n_jobs(workers)
    with Parallel(n_jobs=workers) as parallel:
        optima = parallel(map(delayed(optimal_steps), problems))
        for first in range(0, len(jobs), batch):
            on_progress(first, len(jobs))
            done += parallel(jobs[first : first + batch])
    shared = values_in(plan.settings)
    results = [
        Result(
            learner=cell.label,
            task=cell.settings.task,
            optimum_steps=round(optima[problems.index(_problem(cell.settings))], 2),
            measures=measure(done[k * trials : (k + 1) * trials]),
            paper=paper_row(cell.settings),
            row=cell.row,
            swept=cell.swept,
            settings={
                "algorithm": cell.settings.algorithm,
                **{n: value for n, value in values_in(cell.settings).items() if value != shared[n]},
                **tuning_in(cell.settings),
                **cell.own,
            },
        )
        for k, cell in enumerate(cells)
    ]
    differences = [name for cell in cells for name in differences_from_paper(cell.settings)]
    return Study(
        trials,
        plan.settings.episodes,
        plan.settings.seed,
        results,
        shared,
        plan.sweep.name if plan.sweep else "",
        ["trials"] * (trials != PAPER_TRIALS) + list(dict.fromkeys(differences)),
    )


def values_in(settings: Settings) -> dict[str, Any]:
    """Return the values of the settings that bear on a study."""
    return {name: as_plain(getattr(settings, name)) for name in STUDIED}


def _problem(settings: Settings) -> Settings:
    """Return the settings without the learner's, so that rows share an optimum."""
    learning = {name: s.default for name, s in SETTINGS.items() if s.group == "Learning"}
    return replace(settings, seed=0, **learning)
