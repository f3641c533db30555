"""Calibrate what the paper leaves out, until TMPI as printed is near its Tables I and II."""

from benchmarks.common import FRESH_SEED, print_table
from benchmarks.search import LADDERS, TASKS, Excess, descend, measured, options, summary
from tmpi_control.analysis.study_rows import assignments
from tmpi_control.learning.tmpi import Tmpi
from tmpi_control.settings import resolve


def worst_miss(excesses: list[Excess]) -> float:
    """Score a calibration: up to 1, every target is met. Too good is a miss as well."""
    return max(abs(part) for excess in excesses for part in excess)


if __name__ == "__main__":
    parser = options(__doc__, trials=200)
    parser.add_argument("start", nargs="*", metavar="NAME=VALUE", help="instead of a default")
    parser.add_argument("--fresh", action="store_true", help="only measure, on fresh seeds")
    given = parser.parse_args()
    changes = assignments(given.start)
    if given.fresh:
        seeds = range(FRESH_SEED, FRESH_SEED + given.trials)
        print_table(TASKS, [map(summary, measured(seeds, given.workers, **changes).values())])
    else:
        settings = resolve(**changes)
        values = vars(settings) | Tmpi.tuning_for(settings)._asdict()
        start = {name: values[name] for name in LADDERS if name != "step_size"}
        fixed = {name: value for name, value in changes.items() if name not in start}
        print("Chosen:", descend(start, worst_miss, given, good_enough=1, **fixed))
