"""The arguments that follow --ros-args."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from posixpath import join

from tmpi_control.errors import InputError

FLAG = "--ros-args"
_RULE = re.compile(r"[\w/~{}:]+:=[\w/~{}]+", re.ASCII)
_NAMES = ("__node", "__name")


def split_off(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return a program's own arguments, and those between each --ros-args and the next --."""
    own: list[str] = []
    ros: list[str] = []
    taker = own
    for argument in arguments:
        if argument == FLAG:
            taker = ros
        elif argument == "--" and taker is ros:
            taker = own
        else:
            taker.append(argument)
    return own, ros


@dataclass(frozen=True)
class RosArguments:
    """Those that we must understand, and the rest."""

    namespace: str = ""
    renames: bool = False
    remaps: list[tuple[str, str]] = field(default_factory=list)
    parameters: dict[str, str] = field(default_factory=dict)
    parameter_files: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> RosArguments:
        """Read the second part of `split_off`."""
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        for flags in (("--remap", "-r"), ("--param", "-p"), ("--params-file",)):
            parser.add_argument(*flags, action="append", default=[])
        try:
            known, others = parser.parse_known_args(arguments)
        except argparse.ArgumentError as error:
            raise InputError(f"{FLAG}: {error}") from None
        rules = [_assignment(rule) for rule in known.remap]
        if bad := [rule for rule in known.remap if not _RULE.fullmatch(rule)]:
            raise InputError(f"{FLAG}: '{bad[0]}' does not remap one ROS name to another")
        special = {name.rpartition(":")[2]: value for name, value in reversed(rules)}
        return cls(
            special.get("__ns", ""),
            any(name in special for name in _NAMES),
            [rule for rule in rules if rule[0].rpartition(":")[2] not in ("__ns", *_NAMES)],
            dict(map(_assignment, known.param)),
            known.params_file,
            others,
        )

    def remaps_in(self, namespace: str) -> list[str]:
        """Return arguments that give the remaps the meaning that they have in a namespace.

        Our nodes are one level below the robot's topics, where `cmd_vel:=x` would match nothing.
        """
        arguments = []
        for source, target in self.remaps:
            prefix = source[
                : max(source.rfind("://") + 3 * ("://" in source), source.find(":") + 1)
            ]
            name = source.removeprefix(prefix)
            if not name.startswith(("~", "{")):
                target = target if target.startswith(("~", "{")) else join(namespace, target)
                arguments += ["-r", f"{prefix}{join(namespace, name)}:={target}"]
        return arguments


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = text.partition(":=")
    if not (name and value):
        raise InputError(f"{FLAG}: '{text}' is not of the form name:=value")
    return name, value
