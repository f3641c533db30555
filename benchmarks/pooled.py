"""tmpi_pooled over 10 fresh seeds, tracking on the paper's robot and on others."""

from dataclasses import replace
from statistics import fmean

from joblib import Parallel, delayed

from benchmarks.common import FRESH_SEED, print_table
from tmpi_control.analysis.evaluation import evaluate, is_reliable
from tmpi_control.analysis.optimum import optimal_steps
from tmpi_control.learning.learner import Greedy
from tmpi_control.learning.loop import EpisodeResult
from tmpi_control.learning.planner import plan
from tmpi_control.learning.tmpi_pooled import TmpiPooled
from tmpi_control.settings import Settings, resolve
from tmpi_control.sim.drive import learn_in_simulation
from tmpi_control.sim.traits import simulated_model
from tmpi_control.vehicle.estimate import Estimate

SEEDS = range(FRESH_SEED, FRESH_SEED + 10)
ROBOTS = {
    "the paper's": {},
    "swapped turns": {"sim_gain": -1},
    "twice the noise": {"noise": 0.4},
    "gain 0.6, bias -0.4": {"sim_gain": 0.6, "sim_bias": -0.4},
    "pose noise 4 mm, 0.015 rad": {"sim_position_noise": 0.004, "sim_yaw_noise": 0.015},
    "dead time 0.4": {"sim_delay": 0.4},
    "lag 0.2": {"sim_lag": 0.2},
}


def trial(settings: Settings) -> dict:
    """Return what one run showed."""
    learner, seen = TmpiPooled(settings), {"departures": 0}

    def on_episode(result: EpisodeResult) -> None:
        episode = result.progress.episodes
        if "transitions" not in seen and is_reliable(learner.policy()):
            seen["transitions"] = result.progress.total_steps
        if episode in (3, 10):
            seen[episode] = evaluate(learner.policy(), seed=settings.seed)
        seen["departures"] += episode > 1 and result.outcome == "out_of_bounds"

    learn_in_simulation(learner, on_episode)
    return seen


def told_the_model(settings: Settings) -> int:
    """Return the departures after episode 1 of a policy planned on the true model."""
    ends = []
    learn_in_simulation(
        Greedy(settings, plan(Estimate(simulated_model(settings)), settings)), ends.append
    )
    return sum(result.outcome == "out_of_bounds" for result in ends[1:])


def row(name: str) -> list[object]:
    """Return the figures of one robot."""
    settings = resolve(algorithm="tmpi_pooled", task="tracking", episodes=10, **ROBOTS[name])
    seeded = [replace(settings, seed=seed) for seed in SEEDS]
    trials = Parallel(-1)(map(delayed(trial), seeded))
    oracle = Parallel(-1)(map(delayed(told_the_model), seeded))
    optimum = optimal_steps(settings)
    steps = fmean(t[10].mean_steps for t in trials)
    reliable = [t["transitions"] for t in trials if "transitions" in t]
    return [
        name,
        f"{min(t[3].success_rate for t in trials):.1%}",
        f"{fmean(reliable):.0f}"
        + (f" ({len(reliable)} seeds)" if len(reliable) < len(SEEDS) else ""),
        f"{steps:.1f} ({steps / optimum - 1:+.1%})",
        f"{sum(not t['departures'] for t in trials)} ({oracle.count(0)})",
    ]


if __name__ == "__main__":
    print_table(
        [
            *("robot", "worst success after 3 episodes", "transitions to 99%"),
            *("steps after 10 (over the optimum)", "seeds with no later departure (true model)"),
        ],
        map(row, ROBOTS),
    )
