"""A model: an ordered list of rules, saved as JSON. Only its rules, as printed, predict."""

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
