"""study.yaml: a study's plan, from which it runs again. See docs/study.md."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tmpi_control.analysis.study import values_in
from tmpi_control.analysis.study_folder import PLAN_FILE
from tmpi_control.analysis.study_plan import StudyPlan
from tmpi_control.analysis.study_rows import Row, Sweep
from tmpi_control.analysis.study_settings import MOST_TRIALS, PAPER_TRIALS, STUDIED
from tmpi_control.errors import InputError, nearest_name
from tmpi_control.runs.files import replace_file
from tmpi_control.settings import SETTINGS, Setting
from tmpi_control.textfile import read_text

_HEADER = "# A tmpi_control study. Run it again with: tmpi study --plan THIS_FILE\n"
_MOST_BYTES = 100_000
_TRIALS = Setting("trials", int, PAPER_TRIALS, "", "", (), limits=(1, MOST_TRIALS))
_SHAPES = {"trials": str, "tasks": list, "rows": list, "sweep": str, "set": dict, "settings": dict}
_IN_WORDS = {str: "a single value", list: "a list of single values", dict: "lines of name: value"}


@dataclass(frozen=True)
class StoredPlan:
    """What a file says of a study. The command line may change or complete it."""

    trials: int = PAPER_TRIALS
    tasks: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    sweep: Sweep | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    own: dict[str, str] = field(default_factory=dict)


def write_plan(plan: StudyPlan, folder: Path) -> None:
    """Write the plan with every setting, so that later defaults do not change it."""
    content = {
        "trials": plan.trials,
        "tasks": list(plan.tasks),
        "rows": [str(row) for row in plan.rows],
        **({"sweep": str(plan.sweep)} if plan.sweep else {}),
        **({"set": own} if (own := _own_values(plan)) else {}),
        "settings": values_in(plan.settings),
    }
    text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=_MOST_BYTES)
    replace_file(folder / PLAN_FILE, (_HEADER + text).encode())


def _own_values(plan: StudyPlan) -> dict[str, object]:
    """Return the learners' own settings, with each default that those who declare it agree on."""
    defaults: dict[str, set[object]] = defaultdict(set)
    for row in plan.rows:
        for name, setting in row.own_settings.items():
            defaults[name].add(setting.default)
    return {name: agreed.pop() for name, agreed in defaults.items() if len(agreed) == 1} | {
        **plan.own
    }


def read_plan(path: Path) -> StoredPlan:
    """Read a plan, or the one in a study's folder; raise InputError with the cause."""
    file = path / PLAN_FILE if path.is_dir() else path
    text = read_text(file, "plan", _MOST_BYTES)
    try:
        # Values stay text, for each setting to parse its own.
        return _plan_in(yaml.load(text, Loader=yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"plan {file} is not valid YAML: {' '.join(str(error).split())}") from None
    except InputError as error:
        raise InputError(f"plan {file}: {error}") from None


def _plan_in(content: Any) -> StoredPlan:
    if not isinstance(content, dict):
        raise InputError(f"it should have some of the keys {', '.join(_SHAPES)}")
    for key, value in content.items():
        if key not in _SHAPES:
            raise InputError(f"unknown key '{key}'; the keys are {', '.join(_SHAPES)}")
        parts = value.values() if isinstance(value, dict) else value
        if not (isinstance(value, _SHAPES[key]) and all(isinstance(p, str) for p in parts)):
            raise InputError(f"'{key}' should be {_IN_WORDS[_SHAPES[key]]}")
    settings = content.get("settings", {})
    for name in settings.keys() - STUDIED.keys():
        raise InputError(
            f"a study has no setting '{name}'; did you mean '{nearest_name(name, STUDIED)}'?"
        )
    return StoredPlan(
        _TRIALS.parse(content.get("trials", PAPER_TRIALS)),
        [SETTINGS["task"].parse(task) for task in content.get("tasks", ())],
        [Row.parse(row) for row in content.get("rows", ())],
        Sweep.parse(content["sweep"]) if content.get("sweep") else None,
        {name: STUDIED[name].parse(value) for name, value in settings.items()},
        content.get("set", {}),
    )
