"""One chart, in the look that all pages share."""

from __future__ import annotations

import base64
import io
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

from tmpi_control.geometry import Floats

# The Okabe-Ito palette, which stays distinct under colour blindness.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9")
BLUE, ORANGE, GREEN, RED = COLOURS[:4]
GREY, INK = "#9aa5b1", "#1f2933"
_MOST_POINTS = 4000
_BINS = 600
_BAND = " The line is the mean, and the band all that occurred."
_STYLE: Any = {
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.hashsalt": "tmpi",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.prop_cycle": cycler(color=COLOURS),
    "xtick.color": "#52606d",
    "ytick.color": "#52606d",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
}
_LEGEND_ABOVE: Any = {"loc": "lower left", "bbox_to_anchor": (-0.1, 1.0), "ncol": 3}
_LEGEND_BELOW: Any = {"loc": "upper center", "bbox_to_anchor": (0.45, -0.17), "ncol": 2}


def literal(text: str) -> str:
    """Return a user's text so that matplotlib reads no mathematics in it, and hides no _label."""
    return text.replace("$", r"\$").replace("_", "\N{ZERO WIDTH SPACE}_", text.startswith("_"))


class Chart:
    """A pair of axes with a caption."""

    def __init__(
        self,
        caption: str,
        x_label: str,
        y_label: str,
        *,
        equal: bool = False,
        long_labels: bool = False,
    ) -> None:
        """With `long_labels` the legend goes below, and the picture grows to hold it."""
        self.caption = caption
        self._long_labels = long_labels
        with mpl.rc_context(_STYLE):
            self.figure = Figure(figsize=(5.4, 3.7))
            self.axes = self.figure.add_axes(
                (0.135, 0.135, 0.82, 0.725), xlabel=x_label, ylabel=y_label
            )
        self.axes.locator_params(nbins=6)
        if equal:
            self.axes.set_aspect("equal", adjustable="datalim")

    def line(self, x: ArrayLike, y: ArrayLike, label: str = "", **style: Any) -> Any:
        """Draw a line, thinned if it is long, and return its colour."""
        x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        every = len(x) // _MOST_POINTS + 1
        text = literal(label)
        return self.axes.plot(x[::every], y[::every], label=text or None, **style)[0].get_color()

    def series(self, times: Floats, values: Floats, label: str = "", **style: Any) -> None:
        """Draw values over time. Of very many, draw each bin's mean within its whole range."""
        style = {"linewidth": 1.1, **style}
        if len(values) <= _MOST_POINTS:
            self.line(times, values, label, **style)
            return
        starts = np.arange(0, len(values), len(values) // _BINS + 1)
        counts = np.add.reduceat(np.isfinite(values), starts)
        means = np.add.reduceat(np.nan_to_num(values), starts) / np.where(counts, counts, np.nan)
        colour = self.line(times[starts], means, label, **style)
        low, high = (extreme.reduceat(values, starts) for extreme in (np.fmin, np.fmax))
        self.axes.fill_between(times[starts], low, high, color=colour, alpha=0.3, linewidth=0.5)
        self.caption = self.caption.removesuffix(_BAND) + _BAND

    def colour_bar(self, coloured: Any, label: str) -> None:
        """Add the scale of something that was drawn in colours."""
        self.axes.set_position((0.135, 0.135, 0.68, 0.8))
        self.figure.colorbar(
            coloured, cax=self.figure.add_axes((0.84, 0.135, 0.025, 0.8)), label=label
        )

    def render(self, file_format: str = "svg", dpi: int = 130) -> bytes:
        """Return the picture, which has no date in it."""
        content = io.BytesIO()
        with mpl.rc_context(_STYLE):
            if self.axes.get_legend_handles_labels()[0]:
                place = _LEGEND_BELOW if self._long_labels else _LEGEND_ABOVE
                length = 2.4 if self._long_labels else 1.4  # Long enough to show dashes.
                self.axes.legend(columnspacing=1.0, handlelength=length, **place)
            self.figure.savefig(
                content,
                format=file_format,
                dpi=dpi,
                metadata={"CreationDate" if file_format == "pdf" else "Date": None},
                bbox_inches="tight" if self._long_labels else None,
            )
        return content.getvalue()

    def data_url(self) -> str:
        """Return the picture as the source of an img element."""
        return "data:image/svg+xml;base64," + base64.b64encode(self.render()).decode()
