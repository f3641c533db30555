"""Learn each robot with the default settings, then follow fresh paths at its top speed.

Pure pursuit gets its best lookahead for each case, tuned on that very path, and starts and stops by
our model. The predicted one also steers from the pose that our model predicts.
"""

import argparse
from functools import partial
from statistics import geometric_mean

from joblib import Parallel, delayed

from benchmarks.common import FRESH_SEED, print_table
from benchmarks.robots import Entry, gazebo_cars, gazebo_robots, mujoco_robots
from support.contest import Lap, best_pursuit, lap
from support.courses import arcs, waves
from support.rigs import following_learner, learning_rig

DELAYS = (0.1, 0.3)
Laps = tuple[Lap, Lap, Lap]


def contest(entry: Entry, delay: float, seed: int) -> tuple[list[str], list[Laps]]:
    """Return what was learned of a robot, and the three controllers' laps on each kind of path."""
    make_robot = partial(entry.make, delay)
    with make_robot() as robot:
        learned = learning_rig(robot, seed=seed, **entry.learning).run()
    policy, laps = learned.learner.policy(), []
    for course in (arcs(seed, entry.size), waves(seed, entry.size)):
        pursuit = partial(best_pursuit, make_robot, course, policy=policy, **entry.limits)
        # Pure pursuit is unstable unless it looks past the axle.
        least = 4 * max(-policy.model.overhang, 0)
        plain = pursuit(least + 2.5 * entry.speed * (delay + 0.1), controller="pure_pursuit")
        predicted = pursuit(least + 0.4 * entry.speed, controller="predicted_pursuit")
        ours = lap(make_robot, course, learner=following_learner(learned), **entry.limits)
        laps.append((ours, plain, predicted))
    turn = policy.model.turn
    found = f"{learned.seconds:.0f} s: {turn.dead_time:.3f} s, {turn.acceleration:.2f} rad/s²"
    if policy.model.is_car:
        found = (
            f"{learned.seconds:.0f} s: {turn.dead_time:.3f} s, {policy.model.turning_radius:.2f} m"
        )
    return [entry.name, str(delay), found.replace("inf rad/s²", "none")], laps


def cells(laps: list[Laps]) -> list[str]:
    """Return each controller's error and time on both paths, and how ours compares."""
    columns = [
        " / ".join(f"{1000 * each.error:.2f} in {each.seconds:.1f}" for each in same_controller)
        for same_controller in zip(*laps, strict=True)
    ]
    return [*columns, " / ".join(f"{ours.error / plain.error:.2f}" for ours, plain, _ in laps)]


def summary(name: str, laps: list[Laps]) -> str:
    """Return the figures over all cases."""
    ratios = [ours.error / plain.error for ours, plain, _ in laps]
    by_model = geometric_mean(predicted.error / plain.error for _, plain, predicted in laps)
    return (
        f"{name}, {len(laps)} cases: {geometric_mean(ratios):.3f} of pure pursuit's error in the "
        f"geometric mean and {max(ratios):.2f} at worst; prediction alone gives {by_model:.2f}. "
        f"Time: at most {max(o.seconds / p.seconds for o, p, _ in laps):.2f} times. "
        f"Furthest stop from the end: {1000 * max(ours.miss for ours, _, _ in laps):.1f} mm. "
        f"Chatter, ours and pure pursuit's: {geometric_mean(o.chatter for o, _, _ in laps):.3f} "
        f"and {geometric_mean(p.chatter for _, p, _ in laps):.3f} rad/s."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("Gazebo", "car", "MuJoCo"))
    groups = {
        "Gazebo": gazebo_robots(__doc__, parser),
        "car": gazebo_cars(),
        "MuJoCo": mujoco_robots(FRESH_SEED),
    }
    for name, entries in groups.items():
        if parser.parse_args().only not in (None, name):
            continue
        cases = [(entry, delay) for entry in entries for delay in DELAYS]
        # Gazebo idles while it starts, so more workers than cores still help.
        results = Parallel(4)(
            delayed(contest)(*case, FRESH_SEED + number) for number, case in enumerate(cases)
        )
        header = [
            "robot",
            "dead time",
            "learned",
            "ours",
            "pure pursuit",
            "predicted",
            "ratio",
        ]
        print_table(header, ([*learned, *cells(laps)] for learned, laps in results))
        print("\n" + summary(name, [case for _, laps in results for case in laps]) + "\n")
