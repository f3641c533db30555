"""Trajectory-Based Modified Policy Iteration, after Sharma and Gopal.

Equations carry the paper's numbers. Its alpha is `discount` here, its g `mean_cost`, its J `value`,
its N `visits` and its mu `actions`. docs/method.md lists what the paper leaves open.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Floats
from tmpi_control.learning.experience import Observation, Trajectory
from tmpi_control.learning.learner import Arrays
from tmpi_control.learning.policy import TablePolicy
from tmpi_control.learning.tabular import (
    COST_SETTINGS,
    TabularLearner,
    Traces,
    least_with_random_ties,
)
from tmpi_control.learning.tuning import Tuning
from tmpi_control.settings import Settings
from tmpi_control.task.grid import ACTIONS


class Transition(NamedTuple):
    """A step from pair (i, a) at one-step cost g to pair (j, b), or to None, out of bounds."""

    pair: int
    cost: float
    successor: int | None


@dataclass
class EpisodeEstimate:
    """What one trajectory says of the pairs that it visited. Equations 4 and 5: all start at 0."""

    visits: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    mean_cost: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    value: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    arrivals: Counter[tuple[int, int]] = field(default_factory=Counter)
    """How often each pair led to each cell."""


def evaluate_episode(transitions: Iterable[Transition], settings: Settings) -> EpisodeEstimate:
    """Section II.A: count the transitions, and estimate J by restart TD(lambda)."""
    estimate = EpisodeEstimate()
    visits, mean_cost, value = estimate.visits, estimate.mean_cost, estimate.value
    traces = Traces(settings)
    uses_mean_cost = settings.td_cost == "mean"
    for pair, cost, successor in transitions:
        visits[pair] += 1
        mean_cost[pair] += (cost - mean_cost[pair]) / visits[pair]  # Equation 9.
        g = mean_cost[pair] if uses_mean_cost else cost
        if successor is None:
            cost_to_go = settings.departure_cost  # Equation 3's terminal cost, discount x G.
            # Equation 15 has no term for it, so it goes there as part of the pair's mean cost.
            mean_cost[pair] += cost_to_go / visits[pair]
        else:
            cost_to_go = settings.discount * value.get(successor, 0.0)
            estimate.arrivals[pair, successor // ACTIONS] += 1
        difference = g + cost_to_go - value[pair]  # Equation 6.
        traces.visit(pair)
        for visited, trace in traces.items():
            value[visited] += trace * difference / visits[visited]  # Equation 7.
    return estimate


class Totals:
    """The aggregates of all trajectories: J, the cost g, and the transitions P."""

    def __init__(self, pairs: int) -> None:
        self.visits = np.zeros(pairs)
        self.mean_cost = np.zeros(pairs)
        self.value = np.zeros(pairs)
        self.arrivals = np.zeros((0, 3), dtype=np.int64)  # Rows of pair, cell and count.
        self._row_of: dict[tuple[int, int], int] = {}

    def merge(self, episode: EpisodeEstimate) -> None:
        """Section II.B: weigh a trajectory's estimates against the totals by their visits."""
        for pair, visits in episode.visits.items():
            self.visits[pair] += visits
            share = visits / self.visits[pair]
            self.mean_cost[pair] += share * (episode.mean_cost[pair] - self.mean_cost[pair])
            self.value[pair] += share * (episode.value[pair] - self.value[pair])
        self.count_arrivals(episode.arrivals)

    def count_arrivals(self, arrivals: dict[tuple[int, int], int]) -> None:
        """Add to the number of times that each pair led to each cell."""
        if unseen := [key for key in arrivals if key not in self._row_of]:
            self._row_of.update({key: row for row, key in enumerate(unseen, len(self.arrivals))})
            self.arrivals = np.concatenate([self.arrivals, [(*key, 0) for key in unseen]])
        self.arrivals[[self._row_of[key] for key in arrivals], 2] += np.fromiter(
            arrivals.values(), np.int64
        )

    def action_values(self, actions: Iterable[int], settings: Settings) -> Floats:
        """Equation 15: Q(i, a) = g(i, a) + discount x the sum over j of P(j | i, a) J(j, a).

        With `successor: policy`, J(j, mu(j)) stands for J(j, a), as in equation 13. A pair that
        was never tried has Q = 0, which draws the policy to it.
        """
        pair, cell, count = self.arrivals.T
        probability = count / self.visits[pair]  # Equation 12, in its last form.
        as_printed = settings.successor == "same_action"
        next_action = pair % ACTIONS if as_printed else np.asarray(actions)[cell]
        weighted = probability * self.value[cell * ACTIONS + next_action]
        expected = np.bincount(pair, weighted, minlength=len(self.visits))
        return (self.mean_cost + settings.discount * expected).reshape(-1, ACTIONS)


class Tmpi(TabularLearner):
    """Drives a fixed policy for an episode, merges it into a model, and improves the policy."""

    inherited_settings = (*COST_SETTINGS, "td_cost", "successor")
    # From benchmarks/calibration.py. The paper asks for much exploration, and only at first.
    paper_tuning = best_tuning = Tuning(epsilon=1.0, epsilon_hold=80, epsilon_decay=0.92)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.totals = Totals(self.pairs)
        self._tie_breaker = np.random.default_rng(settings.seed)
        self.actions = self._tie_breaker.integers(ACTIONS, size=self.grid.size)

    def act(self, observation: Observation) -> float:
        """Return the epsilon-soft policy's turn rate."""
        cell = self.grid.cell(observation.delta, observation.alpha)
        return self.turn_rates[self.explore(self.actions[cell])]

    def learn(self, trajectory: Trajectory) -> None:
        """Evaluate, aggregate and improve. Nothing reads J during an episode, so all can wait."""
        self.totals.merge(evaluate_episode(self._transitions(trajectory), self.settings))
        q = self.totals.action_values(self.actions, self.settings)
        self.actions = least_with_random_ties(q, self._tie_breaker)  # Equation 16.

    def _transitions(self, trajectory: Trajectory) -> list[Transition]:
        states = trajectory.observations
        pairs = [
            self.grid.cell(state.delta, state.alpha) * ACTIONS + self.turn_rates.index(turn_rate)
            for state, turn_rate in zip(states, trajectory.turn_rates, strict=True)
        ]
        return [
            Transition(pair, reached.cost - self.settings.departure_cost, None)
            if reached.departed
            else Transition(pair, reached.cost, successor)
            for pair, successor, reached in zip(pairs, pairs[1:], states[1:], strict=False)
        ]

    def policy(self) -> TablePolicy:
        """Return mu, with its Q values."""
        values = self.totals.action_values(self.actions, self.settings).min(axis=1)
        return TablePolicy(self.settings, np.take(self.turn_rates, self.actions), values)

    def knowledge(self) -> Arrays:
        """Return the totals and mu."""
        totals = self.totals
        return {
            "visits": totals.visits,
            "mean_cost": totals.mean_cost,
            "value": totals.value,
            "arrivals": totals.arrivals,
            "actions": self.actions,
        }

    def restore(self, knowledge: Arrays) -> None:
        """Take up stored totals and mu."""
        out_of_range = knowledge["arrivals"][:, :2] // (self.pairs, self.grid.size)
        if out_of_range.any() or (knowledge["actions"] // ACTIONS).any():
            raise ValueError("it names cells or actions that do not exist")
        self.totals = totals = Totals(self.pairs)
        totals.visits[:] = knowledge["visits"]
        totals.mean_cost[:] = knowledge["mean_cost"]
        totals.value[:] = knowledge["value"]
        totals.count_arrivals({(p, cell): n for p, cell, n in knowledge["arrivals"].tolist()})
        self.actions[:] = knowledge["actions"]
