"""The study's results as tables of text, for the terminal, the page and LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tmpi_control.analysis.measures import Estimate
from tmpi_control.analysis.study import Result, Study

_PAPER_TABLES = {"distance": "Table I", "tracking": "Table II"}
_Columns = Sequence[tuple[str, Callable[[Result], str]]]


class StudyTable(NamedTuple):
    """A title, and rows of which the first is the header."""

    title: str
    rows: list[list[str]]


def study_tables(study: Study, task: str) -> Mapping[str, StudyTable]:
    """Return a task's tables by name: of the episodes while learning, and of the greedy policy."""
    results = study.on(task)
    learning: _Columns = [
        ("best steps", _shown("best_steps", ".1f")),
        ("paper", _paper("best_steps")),
        ("transitions to best", _shown("transitions_to_best")),
        ("paper", _paper("transitions_to_best")),
        ("to last departure", _shown("transitions_to_last_departure")),
        ("paper", _paper("transitions_to_last_departure")),
        ("still departing", lambda r: f"{r.measures.trials_still_departing}/{study.trials}"),
    ]
    if not any(result.paper for result in results):
        learning = [column for column in learning if column[0] != "paper"]
    greedy: _Columns = [
        ("transitions to 99%", _shown("transitions_to_reliable")),
        ("departures to 99%", _shown("departures_to_reliable", ".1f")),
        ("got there", lambda r: f"{r.measures.trials_reliable}/{study.trials}"),
        ("final success", _shown("final_success_rate", ".1%")),
        ("final steps", _shown("final_steps", ".1f")),
        ("optimum", lambda r: f"{r.optimum_steps:.1f}"),
    ]
    name = f"the paper's {_PAPER_TABLES[task]}" if study.is_the_papers else "while learning"
    return {
        "learning": StudyTable(f"Task {task}: {name}", _rows(results, learning)),
        "greedy": StudyTable(f"Task {task}: greedy policy", _rows(results, greedy)),
    }


def _rows(results: Sequence[Result], columns: _Columns) -> list[list[str]]:
    body = [[result.learner, *(cell(result) for _, cell in columns)] for result in results]
    return [["learner", *(heading for heading, _ in columns)], *body]


def _shown(measure: str, form: str = ",.0f") -> Callable[[Result], str]:
    def cell(result: Result) -> str:
        estimate: Estimate = getattr(result.measures, measure)
        return " ± ".join(f"{part:{form}}" for part in estimate if part is not None) or "-"

    return cell


def _paper(measure: str) -> Callable[[Result], str]:
    def cell(result: Result) -> str:
        if not result.paper:
            return "-"
        return f"{figure:,g}" if (figure := getattr(result.paper, measure)) else "never"

    return cell
