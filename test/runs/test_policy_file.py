import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tmpi_control import InputError, load_policy, train
from tmpi_control.errors import RunError
from tmpi_control.learning.registry import make_learner
from tmpi_control.runs.policy_file import read_policy, save_policy
from tmpi_control.runs.prepare import prepare, start_learner
from tmpi_control.settings import ALGORITHMS, resolve

STORED = Path(__file__).parents[1] / "stored"
STATES = [
    (delta, alpha) for delta in np.linspace(-1.2, 1.2, 17) for alpha in np.linspace(-4, 4, 13)
]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_saved_policy_steers_the_same_and_resumes_with_all_its_knowledge(algorithm):
    training = train(algorithm, episodes=30, task="tracking")
    training.save("policy.npz")
    loaded, original = load_policy("policy.npz"), training.policy
    assert [loaded.turn_rate(*s) for s in STATES] == [original.turn_rate(*s) for s in STATES]
    learner, progress = start_learner(prepare("learn", {"resume": "policy.npz"}))
    assert progress == training.progress
    np.testing.assert_equal(learner.knowledge(), training.learner.knowledge())


def test_resume_carries_on_the_exploration_schedule_but_policy_starts_it_again():
    train(episodes=90).save("policy.npz")
    resumed = train(resume="policy.npz", episodes=1)
    assert (resumed.episodes[0].episode, resumed.learner.epsilon) == (91, 0.92**10)
    assert train(policy="policy.npz", episodes=1).learner.epsilon == 1


def test_a_mismatched_policy_is_refused_with_the_differences():
    train(episodes=1).save("policy.npz")
    with pytest.raises(
        InputError, match="learned with task distance, not tracking; heading_cells 12, not 24"
    ):
        train(resume="policy.npz", task="tracking", heading_cells=24)
    with pytest.raises(InputError, match="algorithm tmpi, not q_learning"):
        train("q_learning", resume="policy.npz")
    with pytest.raises(InputError, match="may drive a path backwards"):
        prepare("follow", {"policy": "policy.npz"})


def test_a_table_learned_at_a_robots_speeds_brings_its_costs_to_the_robot():
    train(episodes=1, task="tracking", speed=0.12, max_turn_rate=1).save("policy.npz")
    settings = prepare("robot", {"policy": "policy.npz"})
    assert (settings.offset_exponent, settings.successor) == (1, "same_action")


def test_a_simulations_speed_does_not_reach_a_real_robot():
    train("tmpi_pooled", episodes=2).save("policy.npz")
    settings = prepare("robot", {"resume": "policy.npz"})
    assert (settings.speed, settings.max_turn_rate, settings.sim) == (0.12, 1.0, False)


def test_resume_returns_to_the_same_robot_and_arena_but_not_from_a_rehearsal():
    for sim in (False, True):
        settings = resolve(
            "robot", sim=sim, namespace="robot2", speed=0.2, arena_radius=3, autostart=True
        )
        save_policy(f"{sim}.npz", make_learner(settings), job="robot")
    real, rehearsed = (prepare("robot", {"resume": f"{sim}.npz"}) for sim in (False, True))
    assert (real.namespace, real.speed, real.arena_radius, real.autostart) == (
        "robot2",
        0.2,
        3,
        False,
    )
    assert (rehearsed.sim, rehearsed.speed, rehearsed.arena_radius) == (False, 0.12, 1.5)
    assert prepare("robot", {"resume": "False.npz", "arena_radius": 0.7}).speed < 0.12


def rewrite(about=None, **arrays):
    with np.load("policy.npz") as old:
        content = dict(old)
    content["about"] = np.array(json.dumps(json.loads(str(content["about"])) | (about or {})))
    np.savez_compressed("policy.npz", **content | arrays)


def flip_a_byte():
    content = bytearray(Path("policy.npz").read_bytes())
    content[len(content) // 2] ^= 0xFF
    Path("policy.npz").write_bytes(content)


def pack_a_broken_header():
    with zipfile.ZipFile("policy.npz") as old:
        entry = old.read("about.npy").replace(b"}", b"(", 1)
    with zipfile.ZipFile("policy.npz", "w") as new:
        new.writestr("about.npy", entry)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda: os.remove("policy.npz"), "No such file"),
        (lambda: os.truncate("policy.npz", 0), "damaged"),
        (lambda: os.truncate("policy.npz", 5000), "damaged"),
        (flip_a_byte, "damaged"),
        (pack_a_broken_header, "damaged"),
        (lambda: np.savez("policy.npz", other=[1]), "about"),
        (lambda: rewrite({"version": 99}), "format version 99"),
        (lambda: rewrite({"settings": {"offset_cell": 1e-9}}), "offset_cell"),
        (lambda: rewrite(**{"policy.values": np.zeros(3)}), "reshape"),
        (lambda: rewrite(**{"policy.turn_rates": np.full(492, np.nan)}), "not finite"),
        (lambda: rewrite(**{"policy.values": np.array([print])}), "allow_pickle"),
        (lambda: rewrite(padding=np.zeros(26_000_000)), "limit"),
        (lambda: rewrite(**{"learner.visits": np.zeros(7)}), "cannot be used"),
        (lambda: rewrite(**{"learner.actions": np.full(492, 7)}), "cannot be used"),
        (lambda: rewrite(**{"learner.arrivals": np.array([[0, 9999, 1]])}), "cannot be used"),
    ],
)
def test_a_damaged_policy_is_refused_with_the_cause(damage, message):
    train(episodes=1).save("policy.npz")
    damage()
    with pytest.raises(InputError, match=message):
        train(resume="policy.npz")


def content_of(file):
    stored = read_policy(file)
    lessons = [lesson.as_arrays() for lesson in stored.lessons]
    return vars(stored.policy.settings), stored.policy.tables(), stored.knowledge, lessons


@pytest.mark.parametrize("run", ["format1/tmpi", "format2/laps"])
def test_a_flipped_bit_in_any_header_is_refused_or_changes_nothing(run):
    file = STORED / run / "policy.npz"
    whole, expected = file.read_bytes(), content_of(file)
    with zipfile.ZipFile(file) as archive:
        headers = [entry.header_offset + k for entry in archive.infolist() for k in range(200)]
        places = [*headers, *range(archive.start_dir, len(whole))]
    random, refusals = np.random.default_rng(0), []
    for place in random.choice(places, 600):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << int(random.integers(8))
        Path("policy.npz").write_bytes(damaged)
        try:
            np.testing.assert_equal(content_of("policy.npz"), expected)
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) > 300
    assert all(refusal.startswith("policy policy.npz is damaged") for refusal in refusals)


@pytest.mark.parametrize(
    "estimate",
    [
        {"model": {"turn.gain": 0}},
        {"model": {"drive.braking": -1}},
        {"model": {"turn.dead_time": float("nan")}},
        {"model": {"turn.dead_time": 1e9}},
        {"model": {"wheels.top": 0.2}},
        {"model": {"turn.wobble": 1}},
        {"model": {}, "uncertainty": {"wobble": 1}},
        {"model": {}, "assured": {"drive.braking": 0}},
        {"model": {}, "steps": "many"},
        {"model": {}, "steps": 500},
    ],
    ids=str,
)
def test_an_impossible_model_is_refused(estimate):
    train("tmpi_pooled", episodes=1).save("policy.npz")
    rewrite({"estimate": estimate})
    with pytest.raises(InputError, match="cannot be used"):
        load_policy("policy.npz")


def test_a_failed_save_leaves_the_old_policy_whole(monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    train(episodes=1, seed=1).save("policy.npz")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(RunError, match=r"cannot write policy\.npz: No space left"):
        train(episodes=1, seed=2).save("policy.npz")
    assert os.listdir() == ["policy.npz"]
    assert load_policy("policy.npz").settings.seed == 1
