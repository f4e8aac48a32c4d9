"""A model: an ordered list of rules, saved as JSON. Only its rules, as printed, predict.

The keys of model.json:

- `format_version`, `seed`, `label`, `classes`: the label's name, and its values. A model of a
  number has no `classes`, but `train_r2`, and a `span`: round bounds on its training labels.
- `columns`: how each input was read; see below. One that no rule reads has only its name and kind.
- `rules`: in order, each with `condition`, `action` (a place in `classes`), and the `counts` by
  class of the training rows that it answers. It may have the same by their `weights`,
  `probabilities`, and its `recurrence` in the model's `resamples`.
- `rules`, for a number: each has `condition`, `formula` and `recurrence`; the training `rows` that
  it answers, their `share` of the weight and their `mean_error`; and the two ends of its
  `interval`, which are added to a prediction or, if `is_relative`, multiply it
- `odds`: of a scorecard, and otherwise null: each class's `scores` and `shifts`, the points for a
  `doubling`, and the `span` of the training rows' points if one class alone has them, and whether
  those were `whole`. `unscored` has the chances of a row without points. A class's chance is in
  proportion to `2^((score - shift) / doubling)`. Where several classes have points, each has one
  rule whose condition is `TRUE`, and the most points win: the last on a tie, unless `first_wins`.
- `class_weights`: the cost of missing a row of each class, or null
- `front`: the models to choose from, each with `rules`, and either `odds`, `test_accuracy`,
  `test_cost` and `test_log_loss`, or `train_r2`, `test_r2` and `test_mean_error`; format 1 has none
- `first_choice`: the number of the search's own choice on the front, if the folds preferred a
  smaller model
- `learner`: `xcs` or `ucs` if the rules were drawn from such a population, and otherwise null
- `source`: the training table's column `names`, `has_header` and `separator`, and the estimator's
  `parameters`

The keys of a column:

- `name`, `kind`: the kind is `integer`, `decimal`, `yes/no`, `category` or `date`
- `missing_marks`, `missing`: the texts, in lower case, that mean a missing cell; what it counts as,
  or null if it stays missing
- `missing_codes`: what `--missing` has added to those
- `categories`, `ordered`, `spellings`: those that rules name; whether that is their order; the
  category of each other spelling
- `decimal`, `symbols`: the decimal mark; the thousands marks and signs that stood beside the digits
- `percent`, `largest_percent`: what 100% counts as: 1, 100, or 0 if that is not known; the largest
  value rounded up to one digit, if the column had percent signs
- `infinite`, `sentinels`: whether a cell was infinite; the repeated values far outside its range,
  which a model leaves to its rules
- `usual`, `is_logged`, `span`: if a formula reads the column: the number that stands for a cell
  that it cannot calculate with; whether 0 and less are such cells; round bounds on the training
  cells
- `long`, `single`, `duration`: whether whole numbers have more digits than a float keeps; whether
  they were 32-bit floats; whether they are seconds
- `date_format`, `zoned`: in the codes of Python's `strptime`, or null for ISO 8601; whether dates
  are converted to UTC
"""

from xcsgp.rules.models.base import Model
from xcsgp.rules.models.classes import ClassList, ClassModel, ClassRule
from xcsgp.rules.models.numbers import FormulaList, FormulaRule, NumberModel
from xcsgp.rules.odds import Odds

__all__ = [
    "ClassList",
    "ClassModel",
    "ClassRule",
    "FormulaList",
    "FormulaRule",
    "Model",
    "NumberModel",
    "Odds",
]
