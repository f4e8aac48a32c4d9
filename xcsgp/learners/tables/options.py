"""What a user can ask of a fit, beside the learner's settings."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.cells import folded, text_of
from xcsgp.data.table import Table
from xcsgp.errors import SettingsError, did_you_mean

FOLDS = 5
ClassWeight = str | Mapping[Any, float] | None


@runtime_checkable
class FoldSplitter(Protocol):
    """A splitter of scikit-learn, which gives the training rows and the test rows of each fold."""

    def split(self, X: Any, y: Any, groups: Any) -> Iterable[Iterable[NDArray[np.intp]]]: ...


@dataclass(frozen=True)
class FitOptions:
    max_rules: int | None = None
    """The most rules that the model may have, counting the final TRUE."""
    arithmetic: bool = True
    class_weight: ClassWeight = None
    folds: int | FoldSplitter | None = None
    """The number of folds. Only the estimator takes a splitter."""
    report: bool = True
    file: str | None = None
    """The name of the table's file, and of the test file."""
    test_file: str | None = None
    directions: Mapping[str, int] = field(default_factory=dict)
    """By column: 1 if the prediction may never fall as it rises, and -1 if it may never rise.

    Of two classes, the prediction is the chance of the later.
    """

    def __post_init__(self) -> None:
        if self.max_rules is not None and not (
            isinstance(self.max_rules, Integral) and self.max_rules >= 1
        ):
            raise SettingsError(
                f"max_rules counts the final TRUE, so it is 1 or more, not {self.max_rules}"
            )

    @property
    def test_place(self) -> str:
        """Where the test rows are, to follow the word `rows`."""
        return f"in {self.test_file}" if self.test_file else "to test on"

    def as_saved(self, table: Table) -> "FitOptions":
        """Check the class weights, and spell the options as JSON can hold them."""
        costs, weights = self.costs(table).tolist(), self.class_weight
        if isinstance(weights, Mapping):
            weights = dict(zip(map(text_of, table.classes), costs, strict=True))
        if not isinstance(self.folds, int | np.integer | None):
            raise SettingsError("here folds is a number; XCSGPClassifier also takes a splitter")
        rules, folds = (
            None if each is None else int(each) for each in (self.max_rules, self.folds)
        )
        return replace(self, max_rules=rules, class_weight=weights, folds=folds)

    def costs(self, table: Table) -> NDArray[np.float64]:
        """Return what it costs to miss a row of each class."""
        given, costs = self.class_weight, np.ones(len(table.classes))
        if isinstance(given, str) and given.lower() == "balanced":
            totals = np.bincount(table.labels, table.row_weights, len(costs))
            return np.divide(totals.mean(), totals, out=costs, where=totals > 0)
        if given is not None and not isinstance(given, Mapping):
            raise SettingsError(
                f"class weights are 'balanced', or one for each class, not {given!r}"
            )
        for label, weight in (given or {}).items():
            if not (isinstance(weight, Real) and 0 < weight < math.inf):
                raise SettingsError(
                    f"the weight of the class '{label}' must be above 0, not {weight}"
                )
            costs[_place_of(label, table)] = weight
        return costs


def parse_class_weights(texts: list[str]) -> ClassWeight:
    """Read `balanced`, or any number of `LABEL=W`."""
    if [text.strip().lower() for text in texts] == ["balanced"]:
        return "balanced"
    weights = {}
    for text in texts:
        label, sign, number = text.rpartition("=")
        try:
            weights[label.strip()] = float(number if sign else "")
        except ValueError:
            raise SettingsError(
                f"--class-weight is 'balanced' alone, or like Yes=10, and not '{text}'"
            ) from None
    return weights or None


def of_present_classes(given: ClassWeight, table: Table) -> ClassWeight:
    """Drop the weights of classes that the rows lack, as a fold may. A likely slip is kept."""
    if not isinstance(given, Mapping):
        return given
    places = {label: _find(label, table) for label in given}
    free = [text_of(c) for place, c in enumerate(table.classes) if place not in places.values()]
    return {
        label: weight
        for label, weight in given.items()
        if places[label] is not None or did_you_mean(str(label), free)
    }


def _find(label: Any, table: Table) -> int | None:
    names = [text_of(each) for each in table.classes]
    for known, asked in ((table.classes, label), (names, text_of(label))):
        if asked in known:
            return known.index(asked)
    alike = [k for k, name in enumerate(names) if folded(name) == folded(text_of(label))]
    return alike[0] if len(alike) == 1 else None


def _place_of(label: Any, table: Table) -> int:
    if (place := _find(label, table)) is not None:
        return place
    names = [text_of(each) for each in table.classes]
    hint = did_you_mean(str(label), names) or f" The classes are {', '.join(names)}."
    raise SettingsError(f"'{table.label_name}' has no class '{label}' to weigh.{hint}")
