"""The docs stay true."""

import re
import runpy
from pathlib import Path

import pytest

from tmpi_control.settings.reference import reference_page

ROOT = Path(__file__).parents[1]
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == reference_page(), "run make docs"


def test_the_first_example_runs(capsys):
    exec(EXAMPLES[0], {})
    assert capsys.readouterr().out.split() == ["success", "1.0", "-6.0"]


def test_the_example_learner_learns_from_python_and_from_the_command_line(
    tmpi, monkeypatch, capsys
):
    Path("mine.py").write_text(EXAMPLES[1])
    runpy.run_path("mine.py", run_name="__main__")
    assert float(re.search(r"success_rate=([\d.]+)", capsys.readouterr().out)[1]) > 0.9
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()), prepend=":")
    tmpi("learn", "--no-ros", "--algorithm=mine:Backwards", "--episodes=3", "--out=run")
    assert "algorithm mine:Backwards, not tmpi" in tmpi(
        "learn", "--no-ros", "--resume=run", status=2
    )
    assert (
        tmpi("learn", "--no-ros", "--resume=run", "--algorithm=mine:Backwards", "--json")[
            "episodes"
        ]
        == 3
    )


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *(ROOT / "docs").glob("*.md")], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
