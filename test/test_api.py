"""The Python interface, and the Gymnasium environment."""

import warnings

import pytest

import tmpi_control


def test_every_public_name_exists():
    assert all(getattr(tmpi_control, name).__name__ == name for name in tmpi_control.__all__)


def test_a_policy_turns_towards_the_line_and_refuses_nonsense():
    policy = tmpi_control.train("tmpi_pooled", task="tracking", episodes=3).policy
    assert (policy.turn_rate(0.5, 0.0), policy.turn_rate(-0.5, 6.28)) == (-6, 6)
    with pytest.raises(ValueError, match="finite"):
        policy.turn_rate(float("nan"), 0)


def test_the_gymnasium_environment_passes_its_checker_and_sets_the_same_task():
    gymnasium = pytest.importorskip("gymnasium", reason="needs the extra 'gym'")
    from gymnasium.utils.env_checker import check_env

    env = gymnasium.make("tmpi_control.gym:TmpiSteering-v0", task="tracking")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)
    policy = tmpi_control.train("tmpi_pooled", task="tracking", episodes=3).policy
    (state, info), ends = env.reset(seed=1), []
    while not info["outcome"]:
        state, reward, *ends, info = env.step(round(policy.turn_rate(*state.tolist()) / 5.236) + 1)
        assert reward == pytest.approx(-abs(state[0]) - 0.005 * state[1] ** 2, abs=1e-6)
    assert (info["outcome"], ends) == ("success", [False, True])
