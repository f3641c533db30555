"""The entry point."""

import os

import click

from tmpi_control.cli import analysis, bag, path, run, study
from tmpi_control.errors import exit_on_error


@click.group(
    commands=[
        run.learn,
        run.robot,
        run.follow,
        analysis.evaluate,
        study.study,
        analysis.report,
        bag.bag,
        path.path,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="tmpi_control")
def tmpi() -> None:
    """Let a wheeled robot learn to steer. Start with: tmpi learn."""


def main() -> None:
    """Run the command. Exit status: 0 done, 2 bad input, 1 any other failure."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our arrays are too small for threads.
    with exit_on_error():
        tmpi(prog_name="tmpi")
