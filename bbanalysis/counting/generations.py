"""Measure each generation of programs: its bloat, its variety, and which programs are fit."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbanalysis.counting.programs import ProgramSplitter

EVIDENCE = ["scored", "pairs", "agreement"]
"""The columns that only serve to tell whether fitness depends on the blocks."""


class Generations:
    def __init__(self, splitter: ProgramSplitter, best: str | None) -> None:
        """`best` says which fitness is best, the "lowest" or the "highest"."""
        self.splitter, self.sign = splitter, 1 if best == "highest" else -1
        self._rows: list[dict[str, float]] = []
        self._scored: set[int] = set()

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self._rows)

    def weigh(self, columns: Mapping[str, NDArray], step: int) -> dict[str, NDArray]:
        """Note a generation, and return what each of its programs adds to each of its blocks."""
        texts, copies = columns["condition"].tolist(), columns["numerosity"]
        sizes, meanings, solves = zip(*map(self.splitter.shape, texts), strict=True)
        merit = self.sign * columns.get("fitness", np.full(len(texts), np.nan))
        order = np.lexsort((sizes, -merit))  # NaN comes last
        best = np.zeros(len(texts))
        best[order[0]] = not np.isnan(merit[order[0]])
        scores, scored = self._scores(texts, merit)
        products = self._products(texts, scores, scored)
        self._rows.append(
            {
                "step": step,
                "programs": len(texts),
                "best_fitness": self.sign * merit[order[0]],
                "written_size": np.average(columns["size"], weights=copies),
                "canonical_size": np.average(sizes, weights=copies),
                "distinct_programs": len(set(texts)),
                "distinct_meanings": len(set(meanings)),
                "solutions": sum(solves),
                "scored": int(scored.sum()),
                "pairs": len(products),
                "agreement": sum(products),
            }
        )
        return {"score": scores, "scored": scored, "best": best, "solves": np.array(solves, float)}

    def _products(self, texts: list[str], scores: NDArray, scored: NDArray) -> list[float]:
        """Multiply the scores of pairs of different programs that have the same blocks."""
        latest: dict[frozenset[Hashable], float] = {}
        products = []
        for row in np.flatnonzero(scored).tolist():
            blocks = frozenset([block.key for block in self.splitter.split(texts[row])])
            products += [latest[blocks] * scores[row]] if blocks in latest else []
            latest[blocks] = scores[row]
        return products

    def _scores(self, texts: list[str], merit: NDArray) -> tuple[NDArray, NDArray]:
        """Rank the programs that are new, as normal scores. A copy is no further evidence."""
        from scipy.special import ndtri

        new = []
        for row in np.flatnonzero(~np.isnan(merit)).tolist():
            if (program := hash(texts[row])) not in self._scored:
                self._scored.add(program)
                new.append(row)
        scores, scored = np.zeros((2, len(texts)))
        if len(set(merit[new])) > 1:
            normal = ndtri((pd.Series(merit[new]).rank().to_numpy() - 0.5) / len(new))
            scores[new], scored[new] = (normal - normal.mean()) / normal.std(ddof=1), 1
        return scores, scored
