"""The files by which a study's folder is known."""

from pathlib import Path

PLAN_FILE = "study.yaml"
RESULTS_FILE = "study.json"


def is_study(path: Path) -> bool:
    """Tell whether a path is a study's folder, finished or not."""
    return (path / RESULTS_FILE).is_file() or (path / PLAN_FILE).is_file()
