"""Imports point one way, and only the ROS shells know ROS."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src" / "tmpi_control"
LAYERS = [
    "settings",
    "vehicle",
    "paths",
    "task",
    "learning",
    "obstacles",
    "safety",
    "control",
    "sim",
    "runs",
    "analysis",
    "bags",
    "diagnosis",
    "report",
    "launching",
    "nodes",
    "cli",
]


def test_no_layer_imports_a_later_one():
    upward = [
        (file.name, used)
        for height, layer in enumerate(LAYERS)
        for file in (SOURCE / layer).rglob("*.py")
        for used in re.findall(r"from tmpi_control\.(\w+)", file.read_text())
        if used in LAYERS[height + 1 :]
    ]
    assert upward == []


def test_no_module_imports_itself_by_way_of_others():
    names = {".".join(f.relative_to(SOURCE).with_suffix("").parts): f for f in SOURCE.rglob("*.py")}
    imports = {
        name.removesuffix(".__init__"): re.findall(r"from tmpi_control\.([\w.]+)", file.read_text())
        for name, file in names.items()
    }
    assert len(list(TopologicalSorter(imports).static_order())) >= len(names)


def test_only_nodes_import_rclpy():
    users = {
        f.relative_to(SOURCE).parts[0]
        for f in SOURCE.rglob("*.py")
        if re.search(r"(import|from) rclpy", f.read_text())
    }
    assert users == {"nodes"}
