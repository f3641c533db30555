"""A table of text as LaTeX that needs no package."""

from __future__ import annotations

import re
from collections.abc import Sequence

_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        # After \\, these would be read as its options.
        **{sign: f"{{{sign}}}" for sign in "[*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "±": r"$\pm$",
        "\N{GREEK SMALL LETTER ALPHA}": r"$\alpha$",
        "\N{GREEK SMALL LETTER GAMMA}": r"$\gamma$",
        "\N{GREEK SMALL LETTER DELTA}": r"$\delta$",
        "\N{GREEK SMALL LETTER EPSILON}": r"$\varepsilon$",
        "\N{GREEK SMALL LETTER LAMDA}": r"$\lambda$",
    }
)


def escaped(text: str) -> str:
    """Return LaTeX that prints the text as it is."""
    return re.sub(r"-(?=-)", "-{}", " ".join(text.split()).translate(_ESCAPES))


def latex_table(title: str, rows: Sequence[Sequence[str]]) -> str:
    """Return a tabular whose first row is the header, under its title as a comment."""
    header, *body = (" & ".join(map(escaped, row)) + r" \\" for row in rows)
    lines = [
        f"% {' '.join(title.split())}",
        rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}",
        *(r"\hline", header, r"\hline", *body, r"\hline"),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
