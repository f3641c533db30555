"""Settings in YAML: a ROS parameter file, or plain keys and values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from tmpi_control.errors import InputError
from tmpi_control.settings.declaration import as_plain
from tmpi_control.settings.earlier import with_earlier_values
from tmpi_control.settings.table import SETTINGS
from tmpi_control.settings.values import parse_values
from tmpi_control.textfile import read_text

RUN_CONFIG_HEADER = "# Settings of a tmpi_control run: "
_MOST_BYTES = 100_000


def shipped_file(name: str) -> Path:
    """Return a file of the package's config folder."""
    return Path(str(files("tmpi_control") / "config" / name))


def find_config(name: str) -> Path:
    """Return the file that the `config` setting names: the user's own, or else a shipped one."""
    path = Path(name).expanduser()
    shipped = shipped_file(f"{name}.yaml") if name.isidentifier() else None
    if path.is_file() or not shipped:
        return path
    if not shipped.is_file():
        profiles = ", ".join(sorted(file.stem for file in shipped.parent.glob("*.yaml")))
        raise InputError(f"setting 'config': '{name}' is neither a file nor one of {profiles}")
    return shipped


def read_config(path: Path) -> dict[str, Any]:
    """Return the checked values in a file, whichever nodes or namespaces it keys them by."""
    text = read_text(path, "config file", _MOST_BYTES)
    values: dict[str, Any] = {}
    for line, name, raw in _entries(_compose(text, path), set()):
        try:
            value = parse_values({name: raw})[name]
            if values.setdefault(name, value) != value:
                raise InputError(f"setting '{name}' is given twice, with different values")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if values.get("config"):
        raise InputError(f"{path}: a config file cannot name another")
    if text.startswith(RUN_CONFIG_HEADER):
        # Repeating a run makes a new folder, and leave to move is not inherited.
        values.pop("out", None)
        values.pop("autostart", None)
        return with_earlier_values(values)
    return values


def _compose(text: str, path: Path) -> yaml.MappingNode:
    # Values stay text, because YAML would read 1e-3 as a string and a name like 123E5 as a number.
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: not valid YAML ({error.problem}). Write 'name: value', "
            "indent with spaces, and start a title or comment with #"
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path} is not a YAML file of settings") from None
    if root is None:
        return yaml.MappingNode("", [])
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} should hold lines of the form 'name: value'")
    return root


def _entries(mapping: yaml.MappingNode, seen: set[int]) -> Iterator[tuple[int, str, object]]:
    seen.add(id(mapping))
    for key, value in mapping.value:
        name = str(key.value).strip().lower().replace("-", "_")
        if isinstance(value, yaml.MappingNode) and name not in SETTINGS:
            if id(value) not in seen:
                yield from _entries(value, seen)
        elif name != "ros__parameters":
            is_scalar = isinstance(value, yaml.ScalarNode)
            yield key.start_mark.line + 1, name, value.value if is_scalar else [...]


class _Quoted(str):
    """Text that the ROS parameter parser must not take for a number or a truth value."""


class _Dumper(yaml.SafeDumper):
    """Writes `_Quoted` text in quotes."""


_Dumper.add_representer(
    _Quoted, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", str(text), '"')
)


def format_config(job: str, values: Mapping[str, Any]) -> str:
    """Return the text of a ROS parameter file that gives these values to every node."""
    plain = {name: as_plain(value) for name, value in values.items()}
    quoted = {name: _Quoted(v) if isinstance(v, str) else v for name, v in plain.items()}
    body = yaml.dump(
        {"/**": {"ros__parameters": quoted}},
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        width=_MOST_BYTES,
    )
    return f"{RUN_CONFIG_HEADER}{job}\n{body}"
