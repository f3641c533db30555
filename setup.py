"""Packaging, for both pip and colcon."""

from glob import glob

from setuptools import find_packages, setup

PACKAGE = "tmpi_control"
MESSAGES = (
    "nav-msgs",
    "geometry-msgs",
    "std-msgs",
    "std-srvs",
    "sensor-msgs",
    "diagnostic-msgs",
    "visualization-msgs",
)
GENERATORS = (
    "rosidl-default-generators",
    "ament-package",
    "python-cmake-module",
    *(f"ament-cmake{part}" for part in ("", "-include-directories", "-ros", "-pytest")),
    *(f"ament-cmake-{part}" for part in ("gtest", "gmock")),
    "rosidl-core-generators",
)

setup(
    name=PACKAGE,
    version="0.2.0",
    description="A wheeled robot learns to steer with Trajectory-Based Modified Policy Iteration",
    license="Apache-2.0",
    python_requires=">=3.10",
    package_dir={"": "src"},
    packages=find_packages("src"),
    package_data={PACKAGE: ["py.typed", "config/*"], f"{PACKAGE}.report": ["page.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        (f"share/{PACKAGE}/hook", ["resource/tmpi_on_path.dsv"]),
        (f"share/{PACKAGE}/launch", glob("launch/*.launch.py")),
        (f"share/{PACKAGE}/config", glob("config/*")),
    ],
    install_requires=[
        "click>=8.0",
        "jinja2",
        "joblib",
        "matplotlib>=3.5",
        "numpy>=1.21",
        "pyyaml",
        "rich",
        "scipy>=1.8",
    ],
    extras_require={
        # Community builds of Jazzy's rclpy, for a virtual environment on a machine without ROS.
        "ros": ["ros-rclpy[fastrtps]==7.1.6", *(f"ros-{name}==5.3.6" for name in MESSAGES)],
        "bags": ["rosbags>=0.11.9", "mcap>=1.6", "zstandard"],
        # What builds the message packages that have no wheels: see test/interfaces.
        "generators": [
            "catkin-pkg",
            "cmake<4",
            "empy==3.3.4",
            *(f"ros-jazzy-{name}" for name in GENERATORS),
        ],
        "gym": ["gymnasium>=1.0"],
        "test": ["hypothesis", "psutil", "pytest", "pytest-xdist"],
        "dev": ["mujoco", "mypy", "ruff", "types-PyYAML"],
    },
    entry_points={
        "console_scripts": [
            f"tmpi = {PACKAGE}.cli.main:main",
            f"tmpi_node = {PACKAGE}.nodes.main:main",
        ]
    },
)
