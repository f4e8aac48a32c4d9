"""What the Python export of a policy adds to `predict`, so that it can act in an environment."""

from xcsgp.rules.listing import RuleListing

READ_WORD = "read_word({word})"


def agent_source(listing: RuleListing) -> list[str]:
    if (environment := listing.environment) is None:
        return []
    numbers = dict(zip(listing.actions, range(environment.first_action, 2**62), strict=False))
    actions = f"ACTIONS = {numbers!a}"
    if not environment.maze:
        return [actions, _IN_AN_ENVIRONMENT.replace("COUNT", str(len(environment.sensors)))]
    has_variants = not all(sensor.words for sensor in environment.sensors)
    inputs = "[x for cell in cells for x in (cell, int(cell in tuple('QGqg')))]"
    return [actions, _IN_A_MAZE.replace("INPUTS", inputs if has_variants else "cells")]


_IN_AN_ENVIRONMENT = '''def act(observation):
    """Return the action for an observation, as the environment gives and takes them."""
    numbers = flat(observation)
    if len(numbers) != COUNT:
        raise ValueError(f"expected an observation of COUNT numbers, not {observation!r}")
    return ACTIONS[predict(*numbers)]


def flat(observation):
    parts = observation.tolist() if hasattr(observation, "tolist") else observation
    if isinstance(parts, (list, tuple)):
        return [number for part in parts for number in flat(part)]
    return [float(parts)]'''
_IN_A_MAZE = '''def act(observation):
    """Return the move, from 0 for north clockwise, for the eight neighbours in that order.

    Each is a word, or a letter of the map.
    """
    cells = list(observation)
    if len(cells) != 8:
        raise ValueError(f"expected eight neighbours, not {observation!r}")
    return ACTIONS[predict(*INPUTS)]


def read_word(cell):
    if cell is ...:
        raise TypeError("an input that the rules use was not given")
    words = {".": "free", "o": "obstacle", "q": "obstacle", "f": "food", "g": "food"}
    word = words.get(str(cell).lower(), str(cell).lower())
    if word not in words.values():
        raise ValueError(f"a cell is free, obstacle or food, not {cell!r}")
    return word'''
