from pathlib import Path

import pytest
import yaml

from tmpi_control.errors import InputError
from tmpi_control.settings import SETTINGS, resolve
from tmpi_control.settings.config_file import format_config
from tmpi_control.settings.resolve import values_of

CLEAN = {"speed": 0.5, "heading_cost": 0.005, "task": "tracking", "record": True}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"episods": 1}, "unknown setting 'episods'; did you mean 'episodes'"),
        ({"episodes": "many"}, "'episodes': 'many' is not a number"),
        ({"episodes": 1.5}, "not a whole number"),
        ({"episodes": "1,000"}, "ambiguous"),
        ({"speed": True}, "'speed': 'True' is not a number"),
        ({"speed": "nan"}, "not a finite number"),
        ({"speed": [1]}, "expected a single value"),
        ({"discount": 1.5}, "'discount': 1.5 is outside the range 0 to 0.9999"),
        ({"algorithm": "sarsa"}, "did you mean 'sarsa_lambda'"),
        ({"record": "perhaps"}, "not true or false"),
        ({"odom_topic": "my topic"}, "not a ROS name"),
        ({"start_offset": 2}, "'start_offset' .* must be less than 'max_offset'"),
        ({"offset_cell": 0.001, "heading_cells": 720}, "the limit is 100,000"),
        ({"config": "turtlebot"}, "neither a file nor one of .*turtlebot3, turtlebot4"),
        ({"config": "absent.yaml"}, "cannot read config file absent.yaml"),
    ],
)
def test_bad_settings_are_refused_by_name(given, message):
    with pytest.raises(InputError, match=message):
        resolve(**given)


def test_a_whole_number_is_fine_for_a_real_one():
    assert repr(resolve(speed=1).speed) == "1.0"


@pytest.mark.parametrize("job", ["learn", "robot", "follow"])
def test_each_default_passes_its_own_check(job):
    assert all(s.parse(s.default_for(job)) == s.default_for(job) for s in SETTINGS.values())


def test_the_papers_file_holds_the_defaults():
    assert resolve(config="paper") == resolve()


@pytest.mark.parametrize(
    ("profile", "track", "top_speed"),
    [
        ("", 0.16, 0.21),
        ("turtlebot3", 0.16, 0.21),
        ("turtlebot4", 0.235, 0.306),
        ("diff_drive_controller", 0.16, 0.21),
    ],
)
def test_robot_profiles_stay_within_the_wheels_top_speed(profile, track, top_speed):
    settings = resolve("robot", config=profile)
    assert settings.speed + settings.max_turn_rate * track / 2 <= top_speed
    assert not settings.autostart


@pytest.mark.parametrize(
    "text",
    [
        "speed: 0.5\nheading_cost: 5e-3\ntask: tracking\nrecord: true",
        "\ufeffspeed: 0,5\r\n\r\nHeading-Cost: 5E-3\r\nTASK: Tracking\r\nrecord: Yes\r\n",
        "# A title\n/**:\n  ros__parameters: {speed: .5, task: 'tracking', record: on}",
        "robot1:\n  learner:\n    ros__parameters: {speed: 0.5, task: tracking}\n"
        "/robot1/simulator:\n  ros__parameters: {speed: '0.50', record: true}",
    ],
)
def test_a_config_file_as_people_save_it_gives_the_same_settings(text):
    Path("my.yaml").write_text(text, newline="")
    assert resolve(config="my.yaml") == resolve(**CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"speed: 0.5\nsped: 1", "line 2: unknown setting 'sped'; did you mean 'speed'"),
        (b"speed: 0.5\nspeed: 0.6", "given twice"),
        (b"My settings\nspeed: 0.5", "start a title or comment with #"),
        (b"speed;0.5", "name: value"),
        (b"speed: [1, 2]", "single value"),
        (b"speed: 0.5 # \xe9", "save it as UTF-8"),
        (b"#" * 200_000, "larger than the limit"),
        (b"[" * 50_000, "YAML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_config_file_is_refused_with_the_cause(content, message):
    Path("my.yaml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        resolve(config="my.yaml")


def test_given_values_win_over_the_file():
    Path("my.yaml").write_text("seed: 1\nepisodes: 2")
    settings = resolve(config="my.yaml", seed=3)
    assert (settings.seed, settings.episodes) == (3, 2)


def test_a_runs_config_repeats_the_run_but_not_its_folder_or_leave_to_move():
    settings = resolve("robot", speed=0.2, out="old", autostart=True, namespace="no")
    text = format_config("robot", values_of("robot", settings))
    Path("config.yaml").write_text(text)
    assert resolve("robot", config="config.yaml") == resolve("robot", speed=0.2, namespace="no")
    assert yaml.safe_load(text)["/**"]["ros__parameters"]["namespace"] == "no"
