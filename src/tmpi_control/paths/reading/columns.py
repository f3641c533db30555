"""Which column has which role: by a header's names, or by the setting `path_columns`."""

from __future__ import annotations

import re

from tmpi_control.errors import InputError

Columns = dict[str, int]
"""The index of each role's column."""

POINTER = "set 'path_columns' to the columns of x and y in metres, and perhaps of yaw"
QUATERNION = ("qx", "qy", "qz", "qw")
CHOSEN_ROLES = ("x", "y", "yaw", "speed")
"""In the order of `path_columns`, in which the yaw may be left blank."""

# A race line's psi_rad is no yaw: some count it from the y axis, and some from the x axis.
_UNITS = {"x": "m", "y": "m", "yaw": "rad"}
_NAMES = {
    role: re.compile(rf"#?\s*{role}\s*(_{unit}|\({unit}\)|\[{unit}\])?")
    for role, unit in _UNITS.items()
} | {"frame": re.compile("frame")}
_MESSAGE_X = re.compile(r"(.*[./_]|)(position|translation|point|pose|pos|field)([./_])x")
_ORIENTATIONS = {"position": "orientation", "translation": "rotation"}
_MESSAGE_FRAME = re.compile(r"(.*)header[./_]frame_id")


def parse_choice(text: str) -> list[str]:
    """Return the numbers or names in `path_columns`, or raise InputError."""
    choice = [part.strip().lower() for part in text.split(",")] if text.strip() else []
    if choice and not (2 <= len(choice) <= len(CHOSEN_ROLES) and all(choice[:2] + choice[-1:])):
        raise InputError(
            f"setting 'path_columns': '{text:.60}' should be the columns of x and y, and perhaps "
            "of yaw and speed, as in 1,3 or east,north,heading or x,y,,limit"
        )
    if any(_is_index(part) and not int(part) for part in choice):
        raise InputError("setting 'path_columns': columns are counted from 1")
    return choice


def names_in(choice: list[str]) -> list[str]:
    """Return those of the chosen columns that are given by name."""
    return [part for part in choice if part and not _is_index(part)]


def _is_index(part: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,6}", part))


def plain_name(cell: str) -> str:
    """Return the role that a header's cell names, or else the cell in lower case."""
    name = cell.strip().lower()
    return next((role for role, names in _NAMES.items() if names.fullmatch(name)), name)


def chosen_columns(choice: list[str], names: list[str]) -> Columns:
    """Return the columns that the user chose, and that of the frame if the header has one."""
    columns = {}
    for role, part in zip(CHOSEN_ROLES, choice, strict=False):
        if not part:
            continue
        if not _is_index(part) and names.count(plain_name(part)) > 1:
            raise InputError(f"the header has '{part}' twice: give 'path_columns' by number")
        columns[role] = int(part) - 1 if _is_index(part) else names.index(plain_name(part))
    if len(set(columns.values())) < len(columns):
        raise InputError("setting 'path_columns' gives a column twice")
    return with_frame(columns, names)


def named_columns(names: list[str]) -> Columns:
    """Return the columns that are named for their roles, or none without both x and y."""
    columns = {role: names.index(role) for role in _NAMES if role in names}
    return columns if {"x", "y"} <= columns.keys() else {}


def message_positions(names: list[str]) -> list[Columns]:
    """Return the columns of each position among a ROS message's fields, with its heading."""
    indices = {name: index for index, name in enumerate(names)}
    positions = []
    for match in filter(None, map(_MESSAGE_X.fullmatch, indices)):
        parent, field, dot = match.groups()
        wanted = {role: f"{parent}{field}{dot}{role}" for role in ("x", "y")}
        turned = {q: f"{parent}{_ORIENTATIONS.get(field)}{dot}{q[1]}" for q in QUATERNION}
        if all(name in indices for name in turned.values()):
            wanted |= turned
        elif (theta := f"{parent}{field}{dot}theta") in indices:
            wanted["yaw"] = theta
        if wanted["y"] in indices:
            positions.append({role: indices[name] for role, name in wanted.items()})
    return positions


def with_frame(columns: Columns, names: list[str]) -> Columns:
    """Add the column that names the frame of x and y, if there is one."""
    of_x = "".join(names[columns["x"] :][:1])
    for index, name in enumerate(names):
        message = _MESSAGE_FRAME.fullmatch(name)
        if name == "frame" or (
            message and _MESSAGE_X.fullmatch(of_x) and of_x.startswith(message[1])
        ):
            return columns | {"frame": index}
    return columns
