"""Learning curves of groups of runs: reading them, and drawing their means."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter
from scipy import stats

from xcsgp.rundir import Run
from xcsgp.rundir.stop import Stop

CONFIDENCE = 0.95


def read_curves(runs: Iterable[Run]) -> pd.DataFrame:
    """Return a row per step that every run has measured, and a column per metric and seed.

    `curves["accuracy"]` is then a table of steps by seeds. A run that was solved, or took all its
    steps, keeps its last figures until its planned end.
    """
    metrics = {run.seed: _whole_curve(run) for run in runs}
    return pd.concat(metrics, axis=1, join="inner").swaplevel(axis=1)


def _whole_curve(run: Run) -> pd.DataFrame:
    curve, stop = run.metrics().set_index("step"), Stop.find(run.path)
    if stop is None or stop.cause == "time":
        return curve
    every, end = int(curve.index[0]), run.info.settings["problems"]
    return curve.reindex(pd.Index([*range(every, end, every), end], name="step"), method="ffill")


def margin(samples: Any) -> Any:
    """Return half the t interval of the mean along the last axis, or NaN for one sample."""
    samples = np.asarray(samples, float)
    count = samples.shape[-1]
    if count < 2:
        return np.full(samples.shape[:-1], np.nan)
    return stats.t.ppf((1 + CONFIDENCE) / 2, count - 1) * samples.std(axis=-1, ddof=1) / count**0.5


def draw_mean(axes: Axes, table: pd.DataFrame, label: str | None, **style: Any) -> None:
    """Draw the mean of a table of steps by seeds, in a band that shows its confidence interval."""
    mean, half = table.mean(axis=1), margin(table)
    # No mean can lie outside the values that were seen, such as above an accuracy of 1.
    low, high = (
        edge.clip(table.min(axis=None), table.max(axis=None)) for edge in (mean - half, mean + half)
    )
    axes.fill_between(table.index, low, high, color=style["color"], alpha=0.18, linewidth=0)
    axes.plot(table.index, mean, label=label, **style)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.locator_params(axis="x", nbins=5)
    axes.set_xlim(0, max(axes.dataLim.x1, 1))


def side_legend(axes: Axes, title: str | None = None) -> None:
    lines = [line for line in axes.get_lines() if not str(line.get_label()).startswith("_child")]
    labels = [str(line.get_label()) for line in lines]  # given outright, a label may start with "_"
    axes.legend(
        lines,
        labels,
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        title=title,
        alignment="left",
        handlelength=2.6,
    )
