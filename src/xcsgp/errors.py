"""The errors that a user can cause, one type per cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the place; the commands print it and exit 2."""


class ConditionError(InputError):
    """Condition text that cannot be read."""


class DomainError(InputError):
    """An unknown input, or a range that cannot be used."""


class SettingsError(InputError):
    """A setting, preset or settings file that cannot be used."""


class RunFolderError(InputError):
    """A run folder that is missing, damaged or in the way."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the nearest choice, or nothing if none is near.

    >>> did_you_mean("populaton_size", ["population_size", "beta"])
    " Did you mean 'population_size'?"
    """
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
