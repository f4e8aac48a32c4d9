"""The comparison of groups of runs: their curves, a summary of each, and tests between them."""

import functools
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from xcsgp.data.csv_writer import frame_text
from xcsgp.display import Displayed, Glance
from xcsgp.errors import RunFolderError, SettingsError, did_you_mean
from xcsgp.experiments.comparison import anova, per_run
from xcsgp.experiments.comparison.groups import find_groups
from xcsgp.experiments.comparison.yardstick import Yardstick
from xcsgp.experiments.curves import draw_mean, margin, read_curves, side_legend
from xcsgp.figures import (
    figure_style,
    line_style,
    mark_changes,
    new_axes,
    save_figure,
    use_log_scale,
)
from xcsgp.rundir import Output, Run
from xcsgp.rundir.stop import Stop

MAX_GROUPS_FOR_PAIRS = 20
_NAMES = {"mean_steps": "steps to food", "mean_return": "return", "mean_error": "error"}


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    """Groups of runs, side by side. A test that the runs cannot support is None."""

    metric: str
    solved: float | None
    curves: dict[str, pd.DataFrame]
    """Each group's metric, by step and seed, at the steps that all groups share."""
    summary: pd.DataFrame
    test: per_run.Test | None
    """Kruskal-Wallis on each run's mean over its curve."""
    pairs: pd.DataFrame | None
    anova: pd.DataFrame | None
    post_hoc: pd.DataFrame | None
    unit: str
    optimum: float | None
    """The fewest steps to food, if all the runs are in mazes that agree on it."""
    notes: Sequence[str]
    """How runs that ended early were counted."""
    changes: Sequence[int] = ()
    """The steps after which the target of any run changed."""

    @figure_style()
    def figure(self) -> Figure:
        """Draw each group's mean curve."""
        name = _NAMES.get(self.metric, self.metric)
        title = f"Mean {name}, with 95% confidence bands"
        figure, (axes,) = new_axes(title, self.unit, name)
        if self.metric == "mean_steps" and self.optimum:
            axes.axhline(self.optimum, color="black", linewidth=0.8, linestyle=":", label="optimum")
        for index, (label, table) in enumerate(self.curves.items()):
            draw_mean(axes, table, label, **line_style(index))
        values = np.concatenate([table.to_numpy().ravel() for table in self.curves.values()])
        if self.metric == "mean_error" and values.min() > 0:
            use_log_scale(axes, values.min(), values.max())
        mark_changes(axes, self.changes)
        if len(self.curves) <= MAX_GROUPS_FOR_PAIRS:
            side_legend(axes)
        return figure

    def _glance(self) -> Glance:
        sentences = [f"A comparison of {_NAMES.get(self.metric, self.metric)}.", *self.notes]
        shown = ["group", "runs", "curve_mean", "curve_mean_margin", "final", "final_margin"]
        sentences.append("A margin is half of a 95% confidence interval.")
        if self.summary["curve_is_estimated"].any():
            sentences.append("Some of the curves rest on a sample.")
        return Glance(sentences, self.summary[shown], self.figure)

    def tables(self) -> dict[str, pd.DataFrame]:
        anova = None if self.anova is None else self.anova.reset_index()
        named = {
            "summary": self.summary,
            "pairs": self.pairs,
            "anova": anova,
            "post_hoc": self.post_hoc,
        }
        return {name: table for name, table in named.items() if table is not None}

    def as_json(self) -> dict[str, Any]:
        tables = {
            name: json.loads(table.to_json(orient="records", double_precision=15))
            for name, table in self.tables().items()
        }
        test = self.test and self.test._asdict()
        return {"metric": self.metric, "test": test, "notes": list(self.notes), **tables}

    def save(self, folder: Path) -> None:
        """Write the figure and the tables."""
        with Output(Path(folder), self.metric).drafting() as drafts:
            save_figure(self.figure(), drafts / self.metric)
            for name, table in self.tables().items():
                (drafts / f"{self.metric}-{name}.csv").write_bytes(frame_text(table).encode())


def compare(
    *folders: Path | str, metric: str | None = None, solved: float | None = None
) -> Comparison:
    """Compare batches, or the points of a sweep, by default on accuracy, error, steps or return.

    A run is solved once its accuracy is `solved`, by default 1, or else once its mean return is.
    A function's is solved once its mean error is at most `solved`.
    """
    if not folders:
        raise RunFolderError("name at least one folder to compare")
    groups = find_groups(folders)
    yardstick, *others = {Yardstick.of(runs[0]) for runs in groups.values()}
    if others:
        raise RunFolderError(
            "single-step problems, functions, mazes and environments cannot be compared"
        )
    metrics = yardstick.metrics
    if (metric := metric or metrics[0]) not in metrics:
        raise SettingsError(
            f"the metric is one of {', '.join(metrics)}, "
            f"not '{metric}'.{did_you_mean(metric, metrics)}"
        )
    goal = yardstick.goal(metric)
    if goal.endswith("accuracy") and not 0 < (solved := 1.0 if solved is None else solved) <= 1:
        raise SettingsError(
            f"the accuracy that counts as solved is above 0 and at most 1, not {solved}"
        )
    curves = {label: read_curves(runs) for label, runs in groups.items()}
    for label, runs in groups.items():
        if metric not in curves[label] or curves[label][metric].shape[1] < len(runs):
            raise RunFolderError(f"the release that made {runs[0].path.parent} kept no {metric}")
    steps = functools.reduce(np.intersect1d, [each.index.to_numpy() for each in curves.values()])
    if not len(steps):
        raise RunFolderError(
            "the runs were measured at no common step; give them the same measure_every"
        )
    every_run = [run for runs in groups.values() for run in runs]
    if any(run.info.settings.get("total_steps") for run in every_run):  # few such last as planned
        steps = steps[: np.searchsorted(steps, max(run.steps()[-1] for run in every_run)) + 1]
    tables = {label: each[metric].loc[steps] for label, each in curves.items()}
    means = {label: table.mean().to_numpy() for label, table in tables.items()}
    # Every group gets the same budget to solve in, however long its own runs were.
    goals = {label: each[goal].loc[: steps[-1]] for label, each in curves.items()}
    summary = pd.DataFrame(
        {"group": label} | _summary(runs, tables[label], goals[label], solved)
        for label, runs in groups.items()
    )
    test = pairs = variance = post_hoc = None
    if len(groups) > 1 and min(map(len, means.values())) > 1:
        few = len(groups) <= MAX_GROUPS_FOR_PAIRS
        test, pairs = per_run.kruskal_wallis(means), per_run.pairwise(means) if few else None
        if samples := anova.samples_of(tables):
            variance = anova.two_way_anova(samples)
            post_hoc = anova.post_hoc(samples, variance) if few else None
    optima = {c["optimal_steps"].iloc[0, 0] for c in curves.values() if "optimal_steps" in c}
    optimum = optima.pop() if len(optima) == 1 else None
    tests, notes = (test, pairs, variance, post_hoc), _on_stops(groups)
    changes = {step for run in every_run for step in run.info.changes}
    if changes:
        notes.append("A run whose target changed is solved only after its last change.")
    if any(runs[0].info.table for runs in groups.values()):
        notes.append("A fit's curve is of its training rows. `fit` gives the held-out figures.")
    marked = sorted(step for step in changes if step < steps[-1])
    return Comparison(
        metric, solved, tables, summary, *tests, yardstick.unit, optimum, notes, marked
    )


def _on_stops(groups: Mapping[str, list[Run]]) -> list[str]:
    runs = [run for each in groups.values() for run in each]
    causes = Counter(stop.cause for run in runs if (stop := Stop.find(run.path)))
    effects = {
        "solved": "ended once they were solved, and keep their last figures from then on",
        "steps": "ended once they had taken their steps, and keep their last figures from then on",
        "time": "were out of time, so every curve is cut where the shortest ends",
    }
    return [f"{causes[cause]} of {len(runs)} runs {effects[cause]}." for cause in sorted(causes)]


def _summary(
    runs: list[Run], table: pd.DataFrame, goals: pd.DataFrame, solved: float | None
) -> dict[str, Any]:
    """Sum up one group. `table` has the metric compared, and `goals` the one that is `solved`."""
    yardstick, level = Yardstick.of(runs[0]), np.nan if solved is None else solved
    ends = [yardstick.solved_at(run, goals[run.seed], level) for run in runs]
    steps, estimates = zip(*ends, strict=True)
    median, low, high = per_run.median_with_interval(steps)
    return {
        "runs": table.shape[1],
        "curve_mean": table.mean().mean(),
        "curve_mean_margin": float(margin(table.mean())),
        "final": table.iloc[-1].mean(),
        "final_margin": float(margin(table.iloc[-1])),
        "solved": int(np.isfinite(steps).sum()),
        "median_problems": median,
        "median_problems_low": low,
        "median_problems_high": high,
        "solved_is_estimated": any(estimates),
        "curve_is_estimated": any(map(yardstick.is_sampled, runs)),
    }
