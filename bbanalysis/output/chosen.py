"""What `plot` and `lineage` return, and how their files are saved.

Whatever needs pandas is imported late, since `lineage` would spend a fifth of its time on that.
"""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np

from bbanalysis.drawing.saving import Draw, figure_of, save_drawn
from bbanalysis.following.ancestry import Ancestor, Ancestry
from bbanalysis.following.frequencies import Neighbour
from bbanalysis.options import Format
from bbanalysis.output.figures.chosen import LEAST_SHARE, MOST_PANELS, draw_chosen
from bbanalysis.output.figures.pedigree import draw_pedigree
from bbanalysis.output.plurals import count
from xcsgp.data.csv_writer import csv_text, frame_text
from xcsgp.display import Displayed, Glance
from xcsgp.errors import InputError
from xcsgp.rundir import Output, RunInfo
from xcsgp.rundir.atomic import put_in_place

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SERIES = ["block", "action", "payoff"]
_ANCESTOR_COLUMNS = ["seed", *Ancestor._fields[:6]]


@dataclass(frozen=True, repr=False)
class Plot(Displayed):
    """The frequencies of chosen blocks and parts, over time."""

    info: RunInfo
    rows: pd.DataFrame
    """block, seed, step, action, payoff and frequency."""
    absent: dict[str, list[Neighbour]]
    """What no snapshot holds and, for a block, the nearest ones that some snapshot does."""
    several: dict[str, list[str]]
    """The conditions that are more than one block, and their blocks."""
    each: bool
    unit: str
    """What the steps count."""

    @cached_property
    def means(self) -> pd.DataFrame:
        """The mean over the runs and its 95% interval, within the steps that all runs span.

        A run that has no snapshot at a step is interpolated there.
        """
        import pandas as pd
        from scipy.special import stdtrit

        from bbanalysis.counting.trends import side_by_side

        parts = {}
        for key, rows in self.rows.set_index("step").groupby(_SERIES, sort=False):
            runs = side_by_side(dict(list(rows.groupby("seed")["frequency"])))
            mean, count = runs.mean(axis="columns"), runs.shape[1]
            half = stdtrit(count - 1, 0.975) * runs.sem(axis="columns")
            band = {"low": (mean - half).clip(lower=0), "high": mean + half}
            parts[key] = pd.DataFrame({"runs": count, "mean": mean, **band})
        return pd.concat(parts, names=_SERIES).reset_index()

    @cached_property
    def trends(self) -> pd.DataFrame:
        """For each block in each group that ever has it: the regression of its mean on the step."""
        import pandas as pd

        rows, means = [], dict(list(self.means.groupby(_SERIES)))
        for key, counts in self.rows.groupby(_SERIES, sort=False):
            if not len(present := counts[counts["frequency"] > 0]):
                continue
            mean, line = means.get(key, self.means[:0]), (np.nan, np.nan)
            if len(mean) > 1:
                x, y = mean["step"].to_numpy(float), mean["mean"].to_numpy()
                slope = (x - x.mean()) @ (y - y.mean()) / ((x - x.mean()) ** 2).sum()
                line = slope, y.mean() - slope * x.mean()
            # The final frequency is the one that is drawn.
            ends = mean["mean"][-1:] if len(mean) else counts.groupby("seed")["frequency"].last()
            rows.append(
                (*key, present["seed"].nunique(), present["step"].min(), ends.mean(), *line)
            )
        names = "runs", "first_seen", "final_frequency", "slope", "intercept"
        return pd.DataFrame(rows, columns=[*_SERIES, *names])

    def figure(self) -> Figure:
        """Draw them, with a panel for each group."""
        return figure_of(self._drawer())

    def save(self, path: Path | str) -> Path:
        """Save the figure, and beside it the numbers: NAME.csv, NAME-mean.csv, NAME-trends.csv."""
        tables = {"": self.rows, "-mean": self.means, "-trends": self.trends}
        texts = {ending: frame_text(table) for ending, table in tables.items()}
        return save_with_tables(self._drawer(), Path(path), texts, "plot")

    def _glance(self) -> Glance:
        from bbanalysis.output import wording

        sentences = ["Frequencies in one run."]
        if (runs := self.rows["seed"].nunique()) > 1:
            sentences = [f"Mean frequencies over {runs} runs; first_seen is the earliest in any."]
        sentences += [f"No snapshot has {block}." for block in self.absent]
        return Glance(sentences, wording.with_action_names(self.info, self.trends), self.figure)

    def _drawer(self) -> Draw:
        from bbanalysis.explaining.population import population_of
        from bbanalysis.output import wording

        totals = self.rows.groupby(_SERIES)["frequency"].sum()
        shares = (totals / totals.groupby("block").transform("sum")).groupby(_SERIES[1:]).max()
        shown = shares[shares >= min(LEAST_SHARE, shares.max())].nlargest(MOST_PANELS)
        groups = sorted(shown.index) or shares.index[-1:]
        titles = {group: wording.group_title(self.info, *group) for group in groups}
        tables, each = (self.rows, self.means, self.trends), self.each or self.means.empty
        axis_titles = self.unit, population_of(self.info).frequency
        return partial(draw_chosen, tables, titles, axis_titles, each, self.info.changes)


@dataclass(frozen=True, repr=False)
class Lineage(Displayed):
    """Where a block or a part came from, in each run."""

    block: str
    runs: list[Ancestry]
    generations: int
    several: list[str]
    """The blocks of the condition, if it is more than one."""
    info: RunInfo
    is_part: bool = False

    @property
    def shown(self) -> Ancestry | None:
        """The run that is drawn: the first in which the block arose."""
        return next((run for run in self.runs if run.first), None)

    def table(self) -> pd.DataFrame:
        """Return a row for the first holder in each run, and for each of its ancestors."""
        import pandas as pd

        return pd.DataFrame(self._rows(), columns=_ANCESTOR_COLUMNS)

    def _rows(self) -> list[tuple[object, ...]]:
        return [
            (run.seed, *each[:5], " ".join(map(str, each.parents)))
            for run in self.runs
            for each in ([run.first, *run.ancestors] if run.first else [])
        ]

    def figure(self) -> Figure:
        """Draw its first holder's ancestors."""
        return figure_of(self._drawer())

    def save(self, path: Path | str) -> Path:
        """Save the figure, and beside it the table as NAME.csv."""
        text = csv_text(_ANCESTOR_COLUMNS, zip(*self._rows(), strict=True))
        return save_with_tables(self._drawer(), Path(path), {"": text}, "lineage")

    def _glance(self) -> Glance:
        import pandas as pd

        if self.shown is None:
            return Glance([f"No recorded birth has {self.block}."])
        firsts = [(r.seed, r.first.born_at, r.first.made_by) for r in self.runs if r.first]
        runs = count(len(self.runs), "run")
        sentences = [f"{self.block} arose in {len(firsts)} of {runs}."]
        if not all(run.complete for run in self.runs):
            sentences.append("The record of births is not whole: it may have arisen earlier.")
        table = pd.DataFrame(firsts, columns=["seed", "born_at", "made_by"])
        return Glance(sentences, table, self.figure)

    def _drawer(self) -> Draw:
        if self.shown is None:
            raise InputError(f"no recorded birth has '{self.block}'")
        part = self.block if self.is_part else None
        return partial(draw_pedigree, self.shown, self.generations, part)


def default_path(folder: Path, kind: str, texts: list[str], options: object) -> Path:
    """Name a file after what it shows, so that another question never replaces it."""
    words = "-".join(re.findall(r"[A-Za-z0-9]+", " ".join(texts)))[:40].strip("-")
    checksum = zlib.crc32(ascii((texts, options)).encode())
    return folder / "plots" / f"{kind}-{words}-{checksum:08x}.svg"


def format_of(path: Path) -> str:
    if (suffix := path.suffix.lower().removeprefix(".")) not in get_args(Format):
        raise InputError(f"the figure's file must end in .svg, .png or .pdf, unlike {path}")
    return suffix


def save_with_tables(draw: Draw, path: Path, tables: dict[str, str], kind: str) -> Path:
    suffix, output = format_of(path), Output(path.parent, kind)
    with output.drafting(keep_others=True) as drafts:
        save_drawn(draw, drafts / "figure", [suffix])
        put_in_place(drafts / f"figure.{suffix}", drafts / path.name)
        for ending, text in tables.items():
            (drafts / f"{path.stem}{ending}.csv").write_bytes(text.encode())
    return path
