"""Which settings bear on a simulated trial. The command line lists them without numpy."""

from __future__ import annotations

from tmpi_control.settings import SETTINGS, settings_of

_NOT_PHYSICS = ("real_time_factor", "publish_clock", "sim_x", "sim_y")
OF_THE_ROBOT = {
    s.name: s for s in settings_of("learn") if s.group == "Simulator" and s.name not in _NOT_PHYSICS
}
STUDIED = {
    "seed": SETTINGS["seed"],
    **{
        s.name: s
        for s in settings_of("learn")
        if s.group in ("Learning", "Motion", "Task")
        and s.name not in ("algorithm", "task", "resume")
    },
    **OF_THE_ROBOT,
}
MOST_TRIALS = 10_000
PAPER_TRIALS = 10
