"""Paths in CSV files, as people, spreadsheets and ROS tools save them."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from itertools import chain

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, yaw_of
from tmpi_control.paths.path import MOST_POINTS
from tmpi_control.paths.reading.columns import QUATERNION
from tmpi_control.paths.reading.content import Content
from tmpi_control.paths.reading.geodetic import refuse_named_degrees
from tmpi_control.paths.reading.header import find_layout
from tmpi_control.paths.reading.layout import Layout
from tmpi_control.paths.reading.rows import Batch, batches
from tmpi_control.paths.reading.speed_column import speeds_in_si, with_speed
from tmpi_control.paths.reading.third_column import third_is_yaw
from tmpi_control.paths.reading.totals import refuse_labelled_totals
from tmpi_control.paths.reading.widths import RowWidths


def read_table(head: list[str], rest: Iterator[str], choice: list[str]) -> Content:
    """Return what a table's first lines and the rest hold, or raise InputError with the cause."""
    try:
        layout = find_layout(head, choice)
    except csv.Error as error:
        raise InputError(f"it is not a table of text ({error})") from None
    refuse_named_degrees(*(layout.name_of(layout.columns[role]) for role in "xy"))
    layout, doubts = with_speed(layout, is_chosen=bool(choice))
    header_line = head[layout.lines_above - 1] if layout.header else ""
    rows = batches(chain(head[layout.lines_above :], rest), layout, header_line)
    content = _collect(rows, layout, RowWidths(layout, is_chosen=bool(choice)))
    values, columns = content.values, content.columns
    content.warnings += doubts
    if "speed" in values and not np.nan_to_num(values["speed"]).any():  # A filler.
        content.warnings.append(f"'{columns['speed']:.60}' is all zero or empty, so it is no limit")
        del values["speed"], columns["speed"]
    if layout.is_guessed and "yaw" in values and not third_is_yaw(*values.values()):
        del values["yaw"], columns["yaw"]
    if QUATERNION[0] in values:
        parts = [(values.pop(part), columns.pop(part)) for part in QUATERNION]
        yaws = np.array(list(map(yaw_of, *(part.tolist() for part, _ in parts))))
        if np.nan_to_num(yaws).any():  # As in a message, all the identity means unset.
            values["yaw"], columns["yaw"] = yaws, parts[0][1][:-2]
    return content


def _collect(rows: Iterator[Batch], layout: Layout, widths: RowWidths) -> Content:
    columns = layout.columns
    parts: dict[str, list[Floats]] = {role: [np.empty(0)] for role in columns if role != "frame"}
    frames: set[str] = set()
    count, last = 0, Batch([[]], [0])
    for batch in rows:
        widths.add(batch)
        if layout.has_gaps:
            batch = batch.with_any_of([columns["x"], columns["y"]])
        if not batch.rows:
            continue
        count, last = count + len(batch.rows), batch
        if count > MOST_POINTS:
            raise InputError(f"it has too many points; the limit is {MOST_POINTS:,}")
        if 0 not in columns.values():
            refuse_labelled_totals(batch.cells(0), batch.lines)
        for role, values in parts.items():
            read = batch.numbers(
                columns[role],
                comma_is_decimal=layout.separator == ";",
                is_optional=role not in ("x", "y") and not layout.is_guessed,
            )
            values.append(speeds_in_si(read, batch.lines, layout) if role == "speed" else read)
        if "frame" in columns:
            named = map(str.strip, set(batch.cells(columns["frame"])))
            frames |= {name for name in named if name and not name.isdigit()}  # Not a video's.
    refuse_labelled_totals(last.rows[-1], last.lines[-1:] * len(last.rows[-1]))
    return Content(
        {role: np.concatenate(values) for role, values in parts.items()},
        {role: layout.name_of(i) for role, i in columns.items() if role != "frame" or frames},
        frames,
        last.lines[-1],
        widths.warnings(),
    )
