"""The YAML file of waypoints that Nav2's RViz panel saves."""

from __future__ import annotations

import re
from collections.abc import Iterable
from math import nan

import numpy as np
import yaml

from tmpi_control.errors import InputError
from tmpi_control.geometry import yaw_of
from tmpi_control.numbers import parse_number
from tmpi_control.paths.reading.content import Content

_FRAME = "map"
"""The file names none, and the panel loads it into this one."""
_MOST_CHARACTERS = 1_000_000
_DEEPEST, _MOST_KEYS = 10, 20
_START = re.compile(r"^waypoints: *(?:[{\[&*]|(?:#.*)?\n(?: *(?:#.*)?\n)* *(?:- |\S+:( |$)))", re.M)
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def is_panel_file(head: list[str]) -> bool:
    """Tell by a file's first lines, since a pipe has no suffix."""
    return bool(_START.search("\n".join(head)))


def read_panel_file(lines: Iterable[str]) -> Content:
    """Return the waypoints in the order of the file, or raise InputError with the cause."""
    listed = _entry(_compose(_joined(lines)), "waypoints")
    if not isinstance(listed, yaml.MappingNode) or not listed.value:
        raise InputError("'waypoints' should hold 'waypoint0:' and so on, as Nav2's panel saves it")
    x, y, yaw = np.array([_pose(*waypoint) for waypoint in listed.value]).T
    columns = {"x": "pose[0]", "y": "pose[1]", "yaw": "orientation"}
    return Content({"x": x, "y": y, "yaw": yaw}, columns, {_FRAME}, _line(listed.value[-1][0]))


def _joined(lines: Iterable[str]) -> str:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line) + 1
        if size > _MOST_CHARACTERS:
            raise InputError(f"it is over the limit for YAML of {_MOST_CHARACTERS:,} characters")
    return "\n".join(kept)


def _compose(text: str) -> yaml.Node | None:
    """Return the nodes, among which an alias is only a reference and takes no room."""
    try:
        depth = 0
        for event in yaml.parse(text, Loader=_Loader):  # Deep nesting would overflow the stack.
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST:
                raise InputError(f"its YAML is nested more than {_DEEPEST} deep")
        root: yaml.Node | None = yaml.compose(text, Loader=_Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"line {line}: not valid YAML ({error.problem})") from None
    except yaml.YAMLError:
        raise InputError("it has a character that YAML does not allow") from None
    return root


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _entry(mapping: yaml.Node | None, name: str) -> yaml.Node | None:
    if not isinstance(mapping, yaml.MappingNode):
        return None
    if len(mapping.value) > _MOST_KEYS:  # Through aliases, each waypoint could be a huge one.
        raise InputError(f"line {_line(mapping)}: there are more than {_MOST_KEYS} keys")
    found = [value for key, value in mapping.value if key.value == name]
    if len(found) > 1:
        raise InputError(f"line {_line(found[1])}: '{name}' is given twice")
    return found[0] if found else None


def _pose(name: yaml.Node, waypoint: yaml.Node) -> tuple[float, float, float]:
    try:
        x, y, _ = _numbers(_entry(waypoint, "pose"), "pose", "xyz")
        if not (orientation := _entry(waypoint, "orientation")):
            return x, y, nan
        w, *axis = _numbers(orientation, "orientation", "wxyz")
        return x, y, yaw_of(axis[0], axis[1], axis[2], w)
    except ValueError as error:
        raise InputError(f"the waypoint at line {_line(name)}: {error!s:.200}") from None


def _numbers(node: yaml.Node | None, name: str, parts: str) -> list[float]:
    items = node.value if isinstance(node, yaml.SequenceNode) else []
    if len(items) != len(parts) or not all(isinstance(item, yaml.ScalarNode) for item in items):
        raise ValueError(f"it needs '{name}: [{', '.join(parts)}]'")
    return [parse_number(item.value) for item in items]
