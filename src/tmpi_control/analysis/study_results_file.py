"""study.json and study.csv: a study's results. See docs/formats.md."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import fields
from itertools import starmap
from pathlib import Path
from typing import Any

from tmpi_control.analysis.measures import Estimate, Measures, Window
from tmpi_control.analysis.study import Result, Study
from tmpi_control.analysis.study_folder import RESULTS_FILE
from tmpi_control.analysis.study_paper import PaperRow
from tmpi_control.analysis.study_rows import assignment_text
from tmpi_control.errors import InputError
from tmpi_control.runs.files import csv_text, replace_file
from tmpi_control.settings import SETTINGS
from tmpi_control.textfile import read_text

FORMAT_VERSION = 2
_MOST_BYTES = 200_000_000
_STARTS_A_FORMULA = ("=", "+", "-", "@")


def study_figures(study: Study) -> dict[str, Any]:
    """Return the content of study.json."""
    results = [
        _flat(result) | {"curve": [_plain(window) for window in result.measures.curve]}
        for result in study.results
    ]
    about = {name: value for name, value in vars(study).items() if name != "results"}
    version = FORMAT_VERSION if study.settings else 1
    return {"version": version, **about, "is_the_papers": study.is_the_papers, "results": results}


def write_results(study: Study, folder: Path) -> None:
    """Write study.json and study.csv."""
    replace_file(folder / RESULTS_FILE, json.dumps(study_figures(study), indent=2).encode())
    rows = [
        _flat(result) | {"settings": " ".join(starmap(assignment_text, result.settings.items()))}
        for result in study.results
    ]
    table = [rows[0], *(map(_never_a_formula, row.values()) for row in rows)]
    replace_file(folder / "study.csv", csv_text(table).encode())


def read_results(folder: Path) -> Study:
    """Read a study of any format version; raise InputError with the cause."""
    file = folder / RESULTS_FILE
    if not file.exists():
        raise InputError(
            f"the study in {folder} has not finished: run it with tmpi study --plan {folder}"
        )
    text = read_text(file, "study", _MOST_BYTES)
    try:
        content = json.loads(text)
        if (version := content.get("version", 1)) not in range(1, FORMAT_VERSION + 1):
            raise ValueError(f"it has format version {version}; upgrade tmpi_control")
        if not content["results"]:
            raise ValueError("it has no results")
        return Study(
            trials=int(content["trials"]),
            episodes=int(content["episodes"]),
            first_seed=int(content["first_seed"]),
            results=[_result(row) for row in content["results"]],
            settings=dict(content.get("settings", {})),
            sweep=str(content.get("sweep", "")),
            differences_from_paper=list(map(str, content.get("differences_from_paper", ()))),
        )
    except KeyError as error:
        raise InputError(f"study {file} cannot be used: {error} is missing") from error
    except (InputError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"study {file} cannot be used: {error}") from error


def _plain(window: Window) -> dict[str, Any]:
    return {name: estimate._asdict() for name, estimate in window._asdict().items()}


def _flat(result: Result) -> dict[str, Any]:
    row: dict[str, Any] = {n: getattr(result, n) for n in ("learner", "task", "optimum_steps")}
    for name, value in vars(result.measures).items():
        if isinstance(value, Estimate):
            row |= {name: value.mean, f"{name}_ci95": value.ci95}
        elif name != "curve":
            row[name] = value
    row |= {f"paper_{name}": getattr(result.paper, name, None) for name in PaperRow._fields}
    return row | {"row": result.row, "swept": result.swept, "settings": dict(result.settings)}


def _result(row: Mapping[str, Any]) -> Result:
    """Return the inverse of `_flat`, with the curve."""
    measures: dict[str, Any] = {
        name: _estimate(row[name], row[f"{name}_ci95"]) if f"{name}_ci95" in row else int(row[name])
        for name in (entry.name for entry in fields(Measures))
        if name != "curve"
    }
    curve = [Window(*(_estimate(**point[n]) for n in Window._fields)) for point in row["curve"]]
    if not curve:
        raise ValueError("a result has no curve")
    # Version 1 has the paper's figures whatever the settings were, and does not record those.
    paper: list[Any] = [_number(row[f"paper_{name}"]) for name in PaperRow._fields]
    return Result(
        learner=str(row["learner"]),
        task=SETTINGS["task"].parse(row["task"]),
        optimum_steps=float(row["optimum_steps"]),
        measures=Measures(**measures, curve=curve),
        paper=PaperRow(*paper) if paper[0] and row.get("settings") else None,
        row=str(row.get("row", row["learner"])),
        swept=row.get("swept"),
        settings=dict(row.get("settings", {})),
    )


def _estimate(mean: Any, ci95: Any) -> Estimate:
    return Estimate(_number(mean), _number(ci95))


def _number(value: Any) -> float | None:
    return value if value is None or isinstance(value, int) else float(value)


def _never_a_formula(cell: object) -> object:
    """Mark text that a spreadsheet would otherwise compute."""
    is_risky = isinstance(cell, str) and cell.lstrip().startswith(_STARTS_A_FORMULA)
    return f"'{cell}" if is_risky else cell
