"""The table of settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from tmpi_control.settings.declaration import Job, Setting

ALGORITHMS = ("tmpi", "tmpi_pooled", "q_learning", "watkins_q_lambda", "sarsa_lambda")
_ALL: tuple[Job, ...] = ("learn", "robot", "follow")
_LEARNING: tuple[Job, ...] = ("learn", "robot")
_REAL: tuple[Job, ...] = ("robot", "follow")


def _group(group: str, jobs: tuple[Job, ...]) -> Callable[..., Any]:
    def declare(default: Any, description: str, **details: Any) -> Any:
        details = {"description": description, "group": group, "jobs": jobs, **details}
        return field(default=default, metadata=details)

    return declare


_run = _group("Run", _ALL)
_learning = _group("Learning", _LEARNING)
_motion = _group("Motion", _ALL)
_task = _group("Task", _LEARNING)
_robot = _group("Robot and safety", _REAL)
_following = _group("Following", ("follow",))
_simulator = _group("Simulator", _ALL)
_ros = _group("ROS", _ALL)


def _trait(
    description: str, unit: str, low: float = 0.02, high: float = 1000, default: float | None = None
) -> Any:
    return _simulator(default, description, unit=unit, limits=(low, high))


@dataclass(frozen=True)
class Settings:
    """Every setting of a job. Make one with `resolve`, which checks the values."""

    config: str = _run("", "YAML file of settings, or the name of one in config/.", form="path")
    out: str = _run("", "Run folder to create; by default a new one under runs/.", form="path")
    policy: str = _run("", "Policy file or run folder to follow, or to start from.", form="path")
    seed: int = _run(0, "Seed of all randomness.", limits=(0, 2**32 - 1))
    record: bool = _run(False, "Write an MCAP bag to the run folder.")

    algorithm: str = _learning(
        "tmpi",
        "The learner; module:Class names one of your own.",
        choices=ALGORITHMS,
        form="choice_or_class",
        robot_default="tmpi_pooled",
    )
    episodes: int = _learning(
        500, "Episodes that this run learns from.", limits=(1, 10**7), robot_default=3
    )
    resume: str = _learning(
        "", "Policy file or run folder to carry on, with its exploration schedule.", form="path"
    )
    discount: float = _learning(0.9, "Discount of the tabular learners.", limits=(0, 0.9999))
    trace_decay: float = _learning(0.6, "Lambda, the decay of eligibility traces.", limits=(0, 1))
    exploration: str = _learning(
        "paper",
        "What auto means in the next four: the baselines keep exploring, as in the paper, or are "
        "tuned for their best. For tmpi both are the same.",
        choices=("paper", "tuned"),
    )
    epsilon: float | None = _learning(
        None, "Chance of a random action, at first.", limits=(0, 1), robot_default=0.5
    )
    epsilon_hold: float | None = _learning(
        None, "Episodes before epsilon starts to fade.", limits=(0, 10**7), robot_default=0.0
    )
    epsilon_decay: float | None = _learning(
        None, "Factor on epsilon for each later episode.", limits=(0, 1), robot_default=0.97
    )
    step_size: float | None = _learning(None, "Step size of the baselines.", limits=(0.001, 1))
    td_cost: str = _learning(
        "mean",
        "Cost in TMPI's equation 6: the pair's mean, as printed, or that of the step.",
        choices=("mean", "sampled"),
        robot_default="sampled",
    )
    successor: str = _learning(
        "same_action",
        "Action at the successor in TMPI's equation 15: as printed, or the policy's.",
        choices=("same_action", "policy"),
        robot_default="policy",
    )
    steering: str = _learning(
        "three_actions",
        "Turn rates that tmpi_pooled may choose.",
        choices=("three_actions", "continuous"),
        robot_default="continuous",
    )

    vehicle: str = _motion(
        "differential",
        "A car steers, and cannot turn on the spot; skid-steer is differential. A policy brings "
        "its own.",
        choices=("differential", "car"),
        jobs=_REAL,
    )
    speed: float = _motion(
        0.44,
        "Forward speed; in follow, its ceiling.",
        unit="m/s",
        limits=(0.01, 5),
        robot_default=0.12,
    )
    max_turn_rate: float = _motion(
        6.0, "Fastest turn commanded.", unit="rad/s", limits=(0.05, 20), robot_default=1.0
    )
    step: float = _motion(
        0.1, "Time between decisions.", unit="s", limits=(0.02, 0.25), follow_default=0.05
    )
    correction_time: float = _motion(
        0.4,
        "Time scale on which continuous steering removes an error; longer is calmer.",
        unit="s",
        limits=(0.25, 5),
        jobs=_LEARNING,
    )
    max_offset: float = _motion(
        1.0, "Offset from the line or path that is out of bounds.", unit="m", limits=(0.05, 20)
    )

    task: str = _task(
        "distance",
        "Reach the line, or also face along it.",
        choices=("distance", "tracking"),
        robot_default="tracking",
    )
    start_offset: float = _task(
        0.8, "Offset at which an episode starts.", unit="m", limits=(0.01, 20), robot_default=0.4
    )
    goal_offset: float = _task(0.05, "Half width of the goal band.", unit="m", limits=(0.002, 5))
    goal_heading: float = _task(
        0.5236, "Heading error that tracking accepts.", unit="rad", limits=(0.01, 3.1416)
    )
    hold_steps: int = _task(10, "Steps in a row in the goal for a success.", limits=(1, 100))
    max_steps: int = _task(120, "Steps until a timeout.", limits=(1, 10_000))
    offset_cell: float = _task(0.05, "Grid spacing of the offset.", unit="m", limits=(0.001, 5))
    heading_cells: int = _task(12, "Grid cells around the circle.", limits=(4, 720))
    offset_exponent: float = _task(
        1.0,
        "A step costs the size of the offset to this power.",
        limits=(0.1, 10),
        robot_default=2.0,
    )
    heading_cost: float = _task(
        0.005, "Weight of alpha squared in tracking.", limits=(0, 100), robot_default=0.001
    )
    departure_cost: float = _task(
        20.0, "Cost of leaving the bounds.", limits=(0, 10**6), robot_default=10.0
    )

    sim: bool = _robot(False, "Drive the simulator, not a real robot.")
    autostart: bool = _robot(False, "Move without waiting for the start service.")
    arena_radius: float = _robot(
        1.5,
        "Furthest that the robot's centre goes from its start.",
        unit="m",
        limits=(0.1, 100),
        jobs=("robot",),
    )
    max_delay: float = _robot(
        1.0,
        "Longest that the robot takes to obey: dead time, lag and half its braking time.",
        unit="s",
        limits=(0.2, 2),
    )
    cmd_type: str = _robot(
        "auto",
        "Message type of commands; auto takes the one that the robot subscribes to.",
        choices=("auto", "twist", "twist_stamped", "ackermann"),
    )
    timeout: float = _robot(
        0.35, "Silence of odometry or commands that stops the robot.", unit="s", limits=(0.1, 5)
    )
    restart_timeout: float = _robot(
        10.0, "Outage after which the robot must be started again.", unit="s", limits=(0, 3600)
    )
    scan_topic: str = _robot(
        "",
        "Laser scans, with commas between, or none; by default scan in or above the odometry's "
        "namespace.",
        form="ros_names",
    )
    scan_yaw: float | None = _robot(
        None,
        "Yaw of a laser that TF does not place; auto looks all round.",
        unit="rad",
        limits=(-6.2832, 6.2832),
    )
    robot_radius: float = _robot(0.18, "Half the robot's width.", unit="m", limits=(0.01, 2))
    robot_front: float | None = _robot(
        None,
        "From the odometry's point to the front of a rectangular robot; auto is a round one.",
        unit="m",
        limits=(0.01, 5),
    )
    robot_rear: float | None = _robot(None, "Likewise to its rear.", unit="m", limits=(0.01, 5))
    stop_distance: float = _robot(
        0.1,
        "Room kept ahead of the stopped robot, and the most kept at its sides.",
        unit="m",
        limits=(0, 5),
    )

    path: str = _following(
        "", "CSV or Nav2 YAML file of waypoints; by default, wait for path_topic.", form="path"
    )
    path_columns: str = _following(
        "",
        "The path file's columns of x, y and perhaps yaw and speed, by name or counted from 1, "
        "as in 1,3 or x,y,,limit; by default they are recognised.",
    )
    path_topic: str = _following("path", "Topic of nav_msgs/Path.", form="ros_name")
    path_frame: str = _following(
        "", "Frame of the path file; by default that in its frame column, or the odometry's."
    )
    path_tolerance: float = _following(
        0.05, "Furthest that a rough path is moved to smooth it.", unit="m", limits=(0, 1)
    )
    lateral_acceleration: float | None = _following(
        None,
        "Most that curves may ask; auto is 1, or 1.5 times what the robot has been seen to take.",
        unit="m/s²",
        limits=(0.05, 30),
    )
    laps: int = _following(1, "How often a closed path is driven.", limits=(1, 10**6))
    goal_tolerance: float | None = _following(
        None,
        "Distance from the end that counts as there; auto is 0.01, or 0.05 for a car or without a "
        "model.",
        unit="m",
        limits=(0.002, 1),
    )
    yaw_tolerance: float | None = _following(
        None,
        "Likewise for the final heading; auto is 0.03, or 0.1 for a car or without a model.",
        unit="rad",
        limits=(0.01, 3.1416),
    )
    identity_heading: bool = _following(
        False, "End facing along x where a message's identity orientations count as unset."
    )
    transform_timeout: float = _following(
        1.0, "Age of the path frame's transform that stops the robot.", unit="s", limits=(0.1, 60)
    )
    controller: str = _following(
        "policy",
        "What steers along the path; predicted_pursuit is pure pursuit on the policy's model.",
        choices=("policy", "pure_pursuit", "predicted_pursuit"),
    )
    lookahead: float = _following(0.3, "Pure pursuit's lookahead.", unit="m", limits=(0.02, 10))
    keep_running: bool = _following(False, "At the end of a path, wait for another.")

    noise: float = _simulator(
        0.2,
        "Each step's distance and turn are scaled by 1 + noise U(-1, 1).",
        limits=(0, 1),
        robot_default=0.05,
    )
    sim_delay: float = _simulator(0.0, "Dead time.", unit="s", limits=(0, 1), robot_default=0.1)
    sim_lag: float = _simulator(0.0, "Motor lag.", unit="s", limits=(0, 1), robot_default=0.1)
    sim_gain: float = _simulator(
        1.0, "Turn rate over commanded turn rate.", limits=(-3, 3), robot_default=0.88
    )
    sim_bias: float = _simulator(
        0.0, "Turn rate when driving straight.", unit="rad/s", limits=(-5, 5)
    )
    sim_speed_gain: float = _simulator(1.0, "Speed over commanded speed.", limits=(0.1, 3))
    sim_drive_delay: float | None = _trait("Dead time of driving; auto is sim_delay.", "s", 0, 1)
    sim_drive_lag: float | None = _trait("Lag of driving; auto is sim_lag.", "s", 0, 1)
    sim_acceleration: float | None = _trait("Limit on speeding up; auto is none.", "m/s²")
    sim_braking: float | None = _trait("Limit on slowing; auto is sim_acceleration.", "m/s²")
    sim_turn_acceleration: float | None = _trait("Likewise for turning; auto is none.", "rad/s²")
    sim_turn_braking: float | None = _trait("Likewise; auto is sim_turn_acceleration.", "rad/s²")
    sim_top_speed: float | None = _trait("Speed at which commands are cut; auto is none.", "m/s")
    sim_top_turn_rate: float | None = _trait("Likewise for turning; auto is none.", "rad/s")
    sim_top_wheel_speed: float | None = _trait("Likewise for each wheel; auto is none.", "m/s")
    sim_deadband: float = _trait("A slower command moves nothing.", "m/s", 0, 1, default=0.0)
    sim_turn_deadband: float = _trait("Likewise for turning.", "rad/s", 0, 5, default=0.0)
    sim_wheel_deadband: float = _trait("Likewise for each wheel.", "m/s", 0, 1, default=0.0)
    sim_half_track: float = _trait("From the centre to each wheel.", "m", 0.02, 2, default=0.08)
    sim_wheelbase: float = _trait("Of a simulated car.", "m", 0.05, 10, default=0.33)
    sim_steering_limit: float = _trait(
        "Its largest steering angle.", "rad", 0.05, 1.2, default=0.42
    )
    sim_steering_speed: float = _trait("How fast that can change.", "rad/s", default=3.2)
    sim_steering_offset: float = _trait("Its angle when told zero.", "rad", -0.3, 0.3, default=0.0)
    sim_slip: float = _trait("Lag of the direction of travel in a turn.", "s", 0, 1, default=0.0)
    sim_position_noise: float = _simulator(
        0.0, "Standard deviation of the reported x and y.", unit="m", limits=(0, 0.5)
    )
    sim_yaw_noise: float = _simulator(
        0.0, "Standard deviation of the reported yaw.", unit="rad", limits=(0, 0.5)
    )
    sim_x: float = _simulator(0.0, "Where the robot starts.", unit="m", limits=(-1e8, 1e8))
    sim_y: float = _simulator(0.0, "Where the robot starts.", unit="m", limits=(-1e8, 1e8))
    sim_yaw: float = _simulator(0.0, "Which way it faces.", unit="rad", limits=(-6.2832, 6.2832))
    real_time_factor: float = _simulator(
        0.0,
        "Simulated seconds per real second; 0, in learn only, is as fast as possible.",
        limits=(0, 1000),
        robot_default=1.0,
    )
    publish_clock: bool = _simulator(False, "Publish simulated time on /clock.")

    odom_topic: str = _ros("odom", "Topic of nav_msgs/Odometry.", form="ros_name")
    cmd_topic: str = _ros("cmd_vel", "Topic of velocity commands.", form="ros_name")
    namespace: str = _ros(
        "",
        "Namespace of the nodes and of relative topics. By default the nodes are in tmpi and the "
        "topics at the root; a simulation gets a new one for both.",
        form="ros_name",
    )
    rviz: bool = _ros(False, "Open RViz on the run.")
    use_sim_time: bool = _ros(False, "Stamp messages with the time on /clock.")


SETTINGS: dict[str, Setting] = {
    entry.name: Setting(
        name=entry.name,
        kind=float if entry.default is None else type(entry.default),
        default=entry.default,
        **entry.metadata,
    )
    for entry in fields(Settings)
}


def settings_of(job: Job) -> list[Setting]:
    """Return the declarations that matter to a job."""
    return [setting for setting in SETTINGS.values() if job in setting.jobs]
