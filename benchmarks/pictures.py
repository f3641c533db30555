"""Draw the README's pictures."""

from pathlib import Path

from benchmarks.common import FRESH_SEED
from support.rigs import OwnSimulator, learning_rig
from tmpi_control.analysis.study import run_study
from tmpi_control.analysis.study_plan import StudyPlan
from tmpi_control.analysis.study_rows import rows_of
from tmpi_control.report import plots
from tmpi_control.report.chart import BLUE
from tmpi_control.report.study_charts import study_curve
from tmpi_control.runs.records import track_of
from tmpi_control.settings import ALGORITHMS, resolve

DOCS = Path(__file__).parents[1] / "docs"

if __name__ == "__main__":
    rig = learning_rig(OwnSimulator(), seed=FRESH_SEED, episodes=8).run()
    chart = plots.trajectories("", map(track_of, rig.results), rig.settings, BLUE)
    (DOCS / "learning.png").write_bytes(chart.render("png"))

    settings = resolve(seed=FRESH_SEED)
    rows = rows_of(ALGORITHMS, settings, variants=False)
    study = run_study(StudyPlan(settings, rows, ["tracking"]))
    (DOCS / "study.png").write_bytes(study_curve(study, "tracking", "steps_to_goal").render("png"))
