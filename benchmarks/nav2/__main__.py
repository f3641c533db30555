"""Learn the robot behind Nav2's smoother, follow fixed paths, and then navigate among pillars."""

import argparse
import os
from pathlib import Path

from benchmarks.common import FRESH_SEED, print_table, scratch_folder
from benchmarks.nav2.stack import candidates
from benchmarks.nav2.trial import SPEED, follower, learn, trial
from support.courses import arcs, waves
from tmpi_control.report.chart import BLUE, GREY, ORANGE, Chart


def draw(course, tracks, file):
    """Draw the README's picture."""
    chart = Chart("", "x (m)", "y (m)", equal=True)
    chart.line(*course.T, "path", color=GREY, linewidth=5)
    for name, label, colour in (
        ("RPP", "Nav2's pure pursuit, stock", ORANGE),
        ("ours", "ours", BLUE),
    ):
        chart.line(*tracks[name].T, label, color=colour, linewidth=1.4)
    file.write_bytes(chart.render("png"))


def compare(model, picture):
    """Print both tables."""
    tried, courses = candidates(SPEED), (arcs(FRESH_SEED), waves(FRESH_SEED))
    with trial(model, tried, "hall") as running:
        learn("learned")
        errors = {name: running.follow(name, courses[0])[0] for name in tried if "_" in name}
        best = [
            min((n for n in errors if n.startswith(kind)), key=errors.get)
            for kind in ("RPP", "MPPI")
        ]
        names = ["RPP", best[0], "MPPI", best[1], "ours"]
        with follower("learned", "followed"):
            laps = {name: [running.follow(name, course) for course in courses] for name in names}
    rows = (
        [name, *(f"{1000 * error:.1f} in {seconds:.1f}" for error, seconds, _ in laps[name])]
        for name in names
    )
    print_table(["controller", "arcs", "waves"], rows)
    if picture:
        draw(courses[0], {name: lap[0][2] for name, lap in laps.items()}, picture)

    def navigated(name):
        with (
            trial(model, {n: tried[n] for n in names[:-1]}, "pillars") as running,
            follower("learned", name),
        ):
            return [name, *running.navigate(name)]

    print()
    header = [
        "controller",
        "succeeded",
        "recoveries",
        "s",
        "mm off: mean, worst",
        "rad off",
        "clearance, m",
    ]
    print_table(header, map(navigated, reversed(names)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--waffle", required=True, metavar="SDF", type=os.path.abspath)
    parser.add_argument("--picture", metavar="PNG", type=lambda name: Path(name).absolute())
    arguments = parser.parse_args()
    with scratch_folder():
        compare(arguments.waffle, arguments.picture)
