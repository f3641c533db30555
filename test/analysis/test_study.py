import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from tmpi_control import InputError, Learner, train
from tmpi_control.analysis.study import run_study
from tmpi_control.analysis.study_plan import StudyPlan
from tmpi_control.analysis.study_rows import Row, Sweep
from tmpi_control.analysis.study_tables import study_tables
from tmpi_control.analysis.trial import run_trial
from tmpi_control.cli.main import tmpi as command
from tmpi_control.learning.q_learning import QLearning
from tmpi_control.learning.registry import register
from tmpi_control.report.latex import escaped
from tmpi_control.settings import resolve

FORMAT_1 = Path(__file__).parents[1] / "stored" / "study1"
SMALL = ["--task=tracking", "--trials=1", "--episodes=4", "--max-steps=30", "--workers=1"]


class Timid(QLearning):
    nerve = Learner.Setting(1.0, "Share of the turn rate.", limits=(0, 1))

    def __init__(self, settings):
        super().__init__(settings)
        self.turn_rates = [self.nerve * rate for rate in self.turn_rates]


TIMID = register(Timid)


@pytest.fixture
def no_optimum(monkeypatch):
    monkeypatch.setattr("tmpi_control.analysis.study.optimal_steps", lambda s: 12 / s.speed)


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False).stdout


def csv_rows(folder):
    return list(csv.DictReader(Path(folder, "study.csv").read_text().splitlines()))


def test_a_study_runs_again_from_its_folder_with_any_number_of_workers():
    small = ["--trials=2", "--episodes=3", "--task=tracking", "--seed=5", "--noise=0.1"]
    first = json.loads(run("study", *small, "--workers=1", "--out=first", "--json"))
    assert first == json.loads(run("study", "--plan=first", "--workers=2", "--out=again", "--json"))
    assert first["differences_from_paper"] == ["trials", "episodes", "noise"]
    rows = {row["learner"]: row for row in csv_rows("first")}
    assert len(rows) == 9
    assert float(rows["tmpi_pooled"]["transitions_to_reliable"]) <= 120
    assert "Table II" not in Path("first/report.html").read_text()


def test_a_sweep_of_a_learners_own_setting_with_an_awkward_label(no_optimum, monkeypatch):
    monkeypatch.setattr("tmpi_control.report.study_charts._SWEPT", {"best_steps": "best"})
    label = r"=1+1 <b> $\x$ 5% & _"
    rows = ["--algorithm=q_learning", "--row", f"{TIMID} label='{label}'"]
    figures = json.loads(run("study", *rows, *SMALL, "--sweep=nerve=0,1", "--out=s", "--json"))
    plain, frozen, bold = figures["results"]
    assert plain["curve"] == bold["curve"] != frozen["curve"]
    assert (frozen["swept"], frozen["settings"]["nerve"]) == (0, 0)
    assert 0 < plain["settings"]["epsilon"] < 1
    assert csv_rows("s")[1]["learner"] == f"'{label} nerve=0"
    assert "<b>" not in Path("s/report.html").read_text()
    latex = Path("s/tables/tracking_greedy.tex").read_text()
    assert r"=1+1 \textless{}b\textgreater{} \$\textbackslash{}x\$ 5\% \& \_ nerve=0 &" in latex
    assert Path("s/figures/tracking_sweep_best_steps.pdf").read_bytes().startswith(b"%PDF")
    assert Path("s/figures/tracking_departures.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(run("report", "s", "--out=s.html", "--json")) == figures


def test_options_change_a_plan(no_optimum, monkeypatch):
    monkeypatch.setattr("tmpi_control.report.study.study_charts", lambda study, task: {})
    run("study", "--row", f'{TIMID} label="it\'s mine"', "--set=nerve=0.5", *SMALL, "--out=s")
    for changes, nerve in (([], 0.5), (["--set=nerve=0.25"], 0.25)):
        again = json.loads(run("study", "--plan=s", "--workers=1", "--seed=7", *changes, "--json"))
        (result,) = again["results"]
        assert (again["first_seed"], again["episodes"]) == (7, 4)
        assert (result["learner"], result["settings"]["nerve"]) == ("it's mine", nerve)


@pytest.mark.parametrize(
    ("row", "changes", "has_figures", "is_the_papers"),
    [
        ("tmpi successor=same_action", {}, True, True),
        ("q_learning epsilon=0.1 epsilon_decay=1 seed=9", {}, True, True),
        ("sarsa_lambda", {}, True, True),
        ("sarsa_lambda exploration=tuned", {}, False, False),
        ("tmpi td_cost=sampled", {}, False, False),
        ("tmpi successor=policy", {}, False, False),
        ("q_learning epsilon_decay=0.9", {}, False, False),
        ("tmpi_pooled", {}, False, False),
        ("tmpi successor=same_action speed=0.3", {}, False, False),
        ("tmpi successor=same_action", {"settings": resolve(sim_delay=0.1)}, False, False),
        ("tmpi successor=same_action", {"trials": 3}, True, False),
        ("tmpi successor=same_action", {"sweep": Sweep.parse("epsilon=0.1,0.2")}, True, False),
    ],
)
def test_only_the_papers_experiment_is_called_its_table(
    row, changes, has_figures, is_the_papers, no_optimum, monkeypatch
):
    trial = run_trial(resolve(episodes=1, max_steps=10))
    monkeypatch.setattr("tmpi_control.analysis.study.run_trial", lambda settings, own: trial)
    plan = replace(StudyPlan(resolve(), [Row.parse(row)], ["tracking"]), **changes)
    title, (header, *_) = study_tables(run_study(plan, workers=1), "tracking")["learning"]
    assert ("paper" in header, "the paper's Table II" in title) == (has_figures, is_the_papers)


def test_each_row_has_the_optimum_of_its_own_robot(no_optimum):
    settings = resolve(episodes=1, max_steps=10)
    plan = StudyPlan(settings, [Row.parse("tmpi")], ["distance"], 1, Sweep.parse("speed=0.2,0.4"))
    assert [result.optimum_steps for result in run_study(plan, workers=1).results] == [60, 30]


def test_a_study_of_format_1_opens():
    shutil.copytree(FORMAT_1, "old")
    text = run("report", "old")
    assert "4,252 ± 1,391" in text
    assert "did not record its settings" in text
    assert "Table II" not in Path("old/report.html").read_text()
    assert len(list(Path("old/figures").iterdir())) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--row=tmpi epsilom=1"], "did you mean 'epsilon'"),
        (["--row=tmpi epsilon"], "not of the form name=value"),
        (["--row=tmpi label='open"], "No closing quotation"),
        (["--row=tmpi label="], "one line"),
        (["--row=tmpi task=tracking"], "cannot change 'task'"),
        (["--row=tmpi start_offset=2"], "must be less than 'max_offset'"),
        (["--row=tmpi", "--algorithm=tmpi"], "twice"),
        (["--algorithm=absent:Learner"], "cannot import"),
        (["--sweep=epsilon=0.1"], "two or more"),
        (["--sweep=epsilon=0.1,2"], "2 is outside"),
        (["--sweep=epsilon=0.1,0.10"], "twice"),
        (["--sweep=epsilon=0,1", "--epsilon=1"], "both given and swept"),
        (["--sweep=epsilon=0,1", "--sweep=noise=0,1"], "one setting"),
        (["--sweep=epsilon=0,1", "--row=tmpi epsilon=1"], "nothing to sweep"),
        (["--set=epsilon=1"], "give --epsilon"),
        (["--algorithm", TIMID, "--set=nerv=1"], "did you mean 'nerve'"),
        (["--algorithm", TIMID, "--set=nerve=much"], "'much' is not a number"),
        (["--plan=absent"], "cannot read plan"),
    ],
)
def test_a_bad_study_is_refused_before_it_starts(arguments, message):
    with pytest.raises(InputError, match=message):
        run("study", *arguments)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("study.yaml", "", "some of the keys"),
        ("study.yaml", "rows: [", "not valid YAML"),
        ("study.yaml", "row: [tmpi]", "unknown key 'row'"),
        ("study.yaml", "rows: [{tmpi: 1}]", "a list of single values"),
        ("study.yaml", "trials: 0", "outside the range"),
        ("study.yaml", "settings: {out: here}", "no setting 'out'"),
        ("study.json", "{", "cannot be used"),
        ("study.json", '{"version": 3}', "upgrade"),
        ("study.json", '{"results": [{}]}', "'trials' is missing"),
    ],
)
def test_a_bad_file_is_refused(file, text, message):
    Path(file).write_text(text)
    with pytest.raises(InputError, match=message):
        run(*(["study", "--plan=."] if file == "study.yaml" else ["report", "."]))


def test_an_unfinished_study_says_how_to_run_it():
    Path("study.yaml").write_text("trials: 2")
    with pytest.raises(InputError, match="has not finished: run it with tmpi study --plan"):
        run("report", ".")


def test_latex_reads_no_options_and_no_dashes_in_text():
    assert escaped("[a]* --b ± {c}") == r"{[}a]{*} -{}-b $\pm$ \{c\}"


def test_train_takes_a_learners_own_settings_also_when_it_resumes():
    first = train(Timid, nerve="0.5", episodes=2)
    assert first.learner.turn_rates[2] == resolve().max_turn_rate / 2
    assert train(Timid, episodes=1).learner.nerve == 1
    first.save("policy.npz")
    resumed = train(Timid, nerve=0.25, episodes=1, resume="policy.npz", step_size=0.001)
    assert (resumed.learner.nerve, resumed.progress.episodes) == (0.25, 3)
    assert resumed.learner.q == pytest.approx(first.learner.q, abs=0.05)
    for settings, message in (({"nerve": 2}, "outside"), ({"nerv": 1}, "own are: nerve")):
        with pytest.raises(InputError, match=message):
            train(Timid, **settings)


def test_a_learner_cannot_declare_a_built_in_setting():
    with pytest.raises(InputError, match=r"read settings\.discount"):
        train(type("Clash", (QLearning,), {"discount": Learner.Setting(0.5)}))
