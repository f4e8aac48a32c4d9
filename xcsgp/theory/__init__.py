"""The theory of Butz et al. (2004), and the advice on settings that follows from it."""

from xcsgp.theory.advice import Advice, advise
from xcsgp.theory.equations import (
    accuracy,
    action_set_specificity,
    matches_with_specified_bits,
    mutation_pressure,
    next_specificity,
    p_cover,
    p_match,
    p_one_representative,
    p_representative,
    prediction_error,
    specificity_curve,
    specified_bits,
    specified_bits_in_match_set,
    steady_specificity,
)

__all__ = [
    "Advice",
    "accuracy",
    "action_set_specificity",
    "advise",
    "matches_with_specified_bits",
    "mutation_pressure",
    "next_specificity",
    "p_cover",
    "p_match",
    "p_one_representative",
    "p_representative",
    "prediction_error",
    "specificity_curve",
    "specified_bits",
    "specified_bits_in_match_set",
    "steady_specificity",
]
