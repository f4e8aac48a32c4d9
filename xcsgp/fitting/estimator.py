"""The scikit-learn estimators."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.model_selection import TimeSeriesSplit
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from xcsgp.data.cells import text_of
from xcsgp.data.column import Source
from xcsgp.data.dependence import groups_in, with_signs
from xcsgp.data.frames import frame_grid, is_frame
from xcsgp.data.labels import MAX_CLASSES
from xcsgp.data.new_rows import named_as_in_training, read_cells
from xcsgp.data.number_labels import LARGEST
from xcsgp.data.raw import Grid
from xcsgp.data.reader import read_inputs
from xcsgp.data.records import Expected
from xcsgp.data.table import Cells, Dependence, Table
from xcsgp.data.weights import checked_weights
from xcsgp.errors import TableError
from xcsgp.fitting.directions import directions_from_constraints
from xcsgp.fitting.explanation import explained
from xcsgp.fitting.prediction import wanted_by
from xcsgp.interrupts import interruptible
from xcsgp.learners.tables.options import ClassWeight, FitOptions, of_present_classes
from xcsgp.rules import RuleSet
from xcsgp.rules.models import ClassModel, Model, NumberModel
from xcsgp.settings import Settings
from xcsgp.settings.components import REPLACEABLE, is_own


class TableEstimator(BaseEstimator, ABC):
    """All that the two estimators share, which is everything but their labels."""

    model_: Model
    _model_type: ClassVar[type[Model]]
    max_rules: int | None
    arithmetic: bool
    monotonic_cst: Any
    folds: Any
    shuffle: bool
    settings: Mapping[str, Any] | None
    functions: str | Sequence[str] | None
    random_state: Any

    @interruptible()
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Weights say how much rows matter, at any scale. `groups` names each row's subject."""
        from xcsgp.experiments.workers.pool import Workers
        from xcsgp.fitting.folds import as_splitter
        from xcsgp.fitting.resampling import Resampled, with_resamples
        from xcsgp.fitting.trials import fitted, settings_for

        classes, table = self._table(X, y, sample_weight, groups)
        class_weight = of_present_classes(getattr(self, "class_weight", None), table)
        asked = self.max_rules, self.arithmetic, class_weight, as_splitter(self.folds)
        options = FitOptions(
            *asked, directions=directions_from_constraints(table, self.monotonic_cst)
        )
        changes = {
            key: value
            for key, value in self.get_params().items()
            if value is not None and key in Settings.model_fields
        }
        if "learner" in changes:  # the defaults of the search are not the learner's
            unchanged = type(self)().get_params().items()
            changes = {
                key: value for key, value in changes.items() if (key, value) not in unchanged
            }
        changes |= self.settings or {}
        seed = self.random_state
        changes["seed"] = (
            seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31)
        )
        settings = settings_for(table, changes, options)
        found = Resampled(fitted(table, settings, options)[0])
        if self.folds is not None:
            found = with_resamples(found.model, table, None, settings, options, Workers(1))
        # Nothing is set before this, so a fit that fails leaves the last one whole.
        self._take(found.model, classes)
        self.held_out_, self.population_held_out_ = found.figures, found.population
        return self

    def explain(self, X: Any) -> pd.DataFrame:
        """Return each row's prediction, its probability or interval, and how it came about."""
        check_is_fitted(self)
        frame = explained(self.model_, *self._cells(X))
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame

    @property
    def front_(self) -> pd.DataFrame:
        """The models that `choose` can take, smallest first. Held-out figures need `folds`."""
        check_is_fitted(self)
        figures = dict.fromkeys(self.model_.chosen.figures, float)
        return pd.DataFrame(self.model_.front_rows()).astype(figures)

    @property
    def size_(self) -> int:
        """How many numbers and categories a reader of the model sees."""
        check_is_fitted(self)
        return self.model_.size

    def choose(self, model: int) -> Self:
        """Use another model of `front_` from now on, by its number."""
        check_is_fitted(self)
        self.model_, self.held_out_ = self.model_.choose(model), None
        return self

    @property
    def rules_(self) -> RuleSet:
        """The rules. `print` them, or `export` them as Python, SQL or LaTeX."""
        check_is_fitted(self)
        return self.model_.rule_set()

    def to_text(self) -> str:
        """Print the rules as a table."""
        return self.rules_.export("text")

    def to_sympy(self) -> list[tuple[Any, Any]]:
        """Return each rule as a sympy condition and its answer. The first that holds decides."""
        return self.rules_.to_sympy()

    def save(self, path: Path | str) -> None:
        """Write the fitted rules as JSON."""
        check_is_fitted(self)
        plain = {
            key: np.asarray(value).item()
            for key, value in self.get_params().items()
            if np.isscalar(value)
        }
        if self.functions is not None and not isinstance(self.functions, str):
            plain["functions"] = list(self.functions)
        if isinstance(weights := getattr(self, "class_weight", None), Mapping):
            plain["class_weight"] = {text_of(k): float(w) for k, w in weights.items()}
        if isinstance(signs := self.monotonic_cst, Mapping):
            plain["monotonic_cst"] = {name: int(sign) for name, sign in signs.items()}
        elif signs is not None:
            plain["monotonic_cst"] = list(map(int, signs))
        if self.settings:
            plain["settings"] = _built_in(self.settings)
        source = self.model_.source.model_copy(update={"parameters": plain})
        self.model_.model_copy(update={"source": source}).save(path)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read what `save` wrote, or the folder of `xcsgp fit`."""
        model = cls._model_type.load(path)
        names = set(cls._get_param_names())
        names -= set() if model.learner else {"problems", "population_size"}
        saved = _built_in({**model.source.parameters, "learner": model.learner})
        if isinstance(settings := model.source.parameters.get("settings"), Mapping):
            saved["settings"] = _built_in(settings)
        estimator = cls(**{key: value for key, value in saved.items() if key in names})
        estimator._take(model, np.array(getattr(model, "classes", [])))
        return estimator

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @abstractmethod
    def _labels(self, y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the table's labels, and any classes as scikit-learn keeps them."""

    def _take(self, model: Model, classes: NDArray[Any]) -> None:
        self.model_, self.n_features_in_ = model, len(model.columns)
        if len(classes):
            self.classes_ = classes
        if model.source.has_header:
            self.feature_names_in_ = np.array([column.name for column in model.columns], object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _cells(self, X: Any) -> tuple[Cells, int]:
        wanted = wanted_by(self.model_)
        grid = named_as_in_training(self._grid(X), wanted)
        grid.check_repeats(Expected(wanted.required, wanted.names))
        return read_cells(grid, wanted), len(grid.columns[0])

    def _grid(self, X: Any) -> Grid:
        if not is_frame(X):
            X = validate_data(self, X, reset=False, dtype=None, ensure_all_finite=False)
        return frame_grid(X, "X")

    def _table(self, X: Any, y: Any, weights: Any, groups: Any) -> tuple[NDArray[Any], Table]:
        """Return the classes as scikit-learn keeps them, and the table."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if not is_frame(X):
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self, input_name="X")
        grid = frame_grid(X, "X")
        columns, cells = read_inputs(grid)
        label = text_of(getattr(y, "name", None)) or "y"
        y = check_array(
            column_or_1d(_plain_labels(y), warn=True), ensure_2d=False, dtype=None, input_name="y"
        )
        check_consistent_length(next(iter(cells.values())), y)
        labels, classes = self._labels(y)
        table = Table(
            columns,
            cells,
            labels,
            [c.item() if isinstance(c, np.generic) else c for c in classes.tolist()],
            label,
            Source(has_header=grid.has_header),
            None if weights is None else _weights(weights, len(labels)),
            dependence=Dependence(is_denied=self.shuffle),
        )
        return classes, self._with_dependence(table, grid, groups)

    def _with_dependence(self, table: Table, grid: Grid, groups: Any) -> Table:
        if self.shuffle:
            if groups is not None:
                raise TableError(
                    "shuffle takes the rows for independent, so it goes with no groups"
                )
            return table
        if groups is not None:
            if np.shape(groups) != (len(table),):
                raise TableError(
                    f"groups has the shape {np.shape(groups)}, and X has {len(table):,} rows"
                )
            (raw,) = frame_grid(pd.DataFrame({"group": np.asarray(groups)}), "groups").columns
            table = table.with_groups(
                text_of(getattr(groups, "name", None)) or "group", groups_in(raw)
            )
        if isinstance(self.folds, TimeSeriesSplit):
            return table.with_times("place in the table", np.arange(len(table), dtype=float))
        return table if groups is not None else with_signs(table, grid.columns)[0]


class XCSGPClassifier(ClassifierMixin, TableEstimator):
    """Learn a short ordered list of exact rules, or a scorecard, with probabilities.

    Parameters
    ----------
    max_rules : the most rules, with the final TRUE.
    arithmetic : whether a comparison may read more than one column.
    class_weight : "balanced", or what it costs to miss a row of each class. It moves the answers,
        and leaves the probabilities calibrated.
    monotonic_cst : for each column, in order or by name, 1 if the chance of the later of two
        classes may never fall as it rises, -1 if it may never rise, and otherwise 0.
    folds : fit so many times more, for `held_out_` and for how often each rule recurs. It may be
        any splitter of scikit-learn, such as `GroupKFold(5)`.
    shuffle : take the rows for independent, even if their ids, dates or repeats say otherwise.
    learner : "xcs" or "ucs", to draw the rules from such a population, and not search for them.
        `predict` uses the rules. With `folds`, `population_held_out_` has the population's figures.
    representation, problems, population_size : settings of that learner.
    settings : any others, by name, such as `{"theta_ga": 50}`.
    max_nodes : the size limit of a condition.
    division : whether conditions may divide.
    functions : what else they may use, of "mod", "abs", "min" and "max".
    search_effort : scales the time spent searching.
    random_state : the seed.

    X is a pandas or polars frame, or an array. It may hold numbers, words, booleans, categories,
    dates and missing cells, as they are.
    """

    model_: ClassModel
    _model_type = ClassModel

    def __init__(
        self,
        *,
        max_rules: int | None = None,
        arithmetic: bool = True,
        class_weight: ClassWeight = None,
        monotonic_cst: Any = None,
        folds: Any = None,
        shuffle: bool = False,
        learner: str | None = None,
        representation: Any = None,
        problems: int | None = None,
        population_size: int | None = None,
        settings: Mapping[str, Any] | None = None,
        max_nodes: int = 199,
        division: bool = False,
        functions: str | Sequence[str] | None = None,
        search_effort: float = 1.0,
        random_state: Any = 0,
    ) -> None:
        self.max_rules = max_rules
        self.arithmetic = arithmetic
        self.class_weight = class_weight
        self.monotonic_cst = monotonic_cst
        self.folds = folds
        self.shuffle = shuffle
        self.learner = learner
        self.representation = representation
        self.problems = problems
        self.population_size = population_size
        self.settings = settings
        self.max_nodes = max_nodes
        self.division = division
        self.functions = functions
        self.search_effort = search_effort
        self.random_state = random_state

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the answer of the first rule that matches each row."""
        check_is_fitted(self)
        return self.classes_[self.model_.predict(*self._cells(X))]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each row's probability of each class, by its rule or by its points."""
        check_is_fitted(self)
        return self.model_.probabilities(*self._cells(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. A model of a file has text for classes, so there 1 counts as "1"."""
        check_is_fitted(self)
        if self.classes_.dtype.kind == "U":
            spellings = {text_of(label).lower(): label for label in self.classes_}
            cells = column_or_1d(_plain_labels(y), dtype=object).tolist()
            y = [
                c if isinstance(c, str) else spellings.get(text_of(c).lower(), str(c))
                for c in cells
            ]
        return float(super().score(X, _plain_labels(y), sample_weight))

    def _labels(self, y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if not 2 <= len(classes) <= MAX_CLASSES:
            count = "one class" if len(classes) == 1 else f"{len(classes)} classes"
            raise TableError(f"y has {count}; there must be from 2 to {MAX_CLASSES}")
        return labels, classes


class XCSGPRegressor(RegressorMixin, TableEstimator):
    """Learn a short formula with round coefficients, or a few rules that each end in one.

    Parameters
    ----------
    max_rules : the most rules, with the final TRUE.
    arithmetic : whether a comparison may read more than one column.
    monotonic_cst : for each column, in order or by name, 1 if the prediction may never fall as it
        rises, -1 if it may never rise, and otherwise 0.
    folds : fit so many times more, for `held_out_`. It may be any splitter of scikit-learn.

    X and the other parameters are those of `XCSGPClassifier`.
    """

    model_: NumberModel
    _model_type = NumberModel

    def __init__(
        self,
        *,
        max_rules: int | None = None,
        arithmetic: bool = True,
        monotonic_cst: Any = None,
        folds: Any = None,
        shuffle: bool = False,
        settings: Mapping[str, Any] | None = None,
        max_nodes: int = 199,
        division: bool = False,
        functions: str | Sequence[str] | None = None,
        search_effort: float = 1.0,
        random_state: Any = 0,
    ) -> None:
        self.max_rules, self.arithmetic, self.monotonic_cst = max_rules, arithmetic, monotonic_cst
        self.folds, self.shuffle, self.settings = folds, shuffle, settings
        self.max_nodes, self.division, self.functions = max_nodes, division, functions
        self.search_effort, self.random_state = search_effort, random_state

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Return the value of the formula of the first rule that matches each row."""
        check_is_fitted(self)
        return self.model_.predict(*self._cells(X))

    def predict_interval(self, X: Any) -> NDArray[np.float64]:
        """Return `[row, end]`: where each row's label should lie, nine times in ten."""
        check_is_fitted(self)
        return self.model_.intervals(*self._cells(X))

    def _labels(self, y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        if y.dtype.kind in "mM":
            raise TableError("y holds dates or durations; convert them to numbers")
        labels = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        if y.dtype == np.float32:  # by way of its digits, 0.1 stays 0.1
            labels = y.astype(str).astype(float)
        if abs(labels).max() > LARGEST or 0 < np.ptp(labels) < 1 / LARGEST:
            raise TableError(
                f"y must lie within ±{LARGEST:g} and vary by {1 / LARGEST:g}; give it another unit"
            )
        return labels, np.empty(0)


def _built_in(values: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the user's own components, since no module is imported because a file names it."""
    own = [key for key in REPLACEABLE if is_own(values.get(key))]
    return {
        key: value.item() if isinstance(value, np.generic) else value
        for key, value in values.items()
        if key.partition(".")[0] not in own
    }


def _weights(given: Any, rows: int) -> NDArray[np.float64]:
    weights = np.asarray(given).astype(float)
    if weights.shape != (rows,):
        raise TableError(f"sample_weight has the shape {weights.shape}, and X has {rows:,} rows")
    return checked_weights(
        weights, lambda row, cause: TableError(f"sample_weight, row {row + 1}: {cause}")
    )


def _plain_labels(y: Any) -> Any:
    """Keep labels of pandas' nullable and categorical types from turning into floats."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        return np.asarray(_plain_labels(y.iloc[:, 0]))[:, None]
    if not isinstance(getattr(y, "dtype", None), pd.api.extensions.ExtensionDtype):
        return y
    if pd.isna(y).any():
        raise TableError(f"y has no label in row {np.argmax(pd.isna(y)) + 1}")
    return pd.Series(y).astype(object).infer_objects().to_numpy()
