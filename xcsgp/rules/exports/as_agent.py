"""What the Python export of a policy adds to `predict`, so that it can act in an environment."""

from xcsgp.data.table import Label
from xcsgp.language.internal import InternalMemory
from xcsgp.rules.rule_list import RuleList
from xcsgp.rundir.schema import ActionBox, EnvironmentInfo


def environment_agent(
    environment: EnvironmentInfo, rules: RuleList, answers: list[Label]
) -> list[str]:
    tables, *taking = (
        _steering(box) if (box := environment.box) else _taking(environment, rules, answers)
    )
    act, more = _IN_AN_ENVIRONMENT.replace("COUNT", str(len(environment.sensors))), []
    if environment.parts:
        act = act.replace("flat(observation)", "flat([at(observation, keys) for keys in PARTS])", 1)
        tables, more = f"{tables}\nPARTS = {list(environment.parts)!a}", [_AT]
    if environment.digits:
        values = [list(each.words or range(int(each.high) + 1)) for each in environment.sensors]
        act = act.replace("flat(observation)", "digits(int(observation), VALUES)", 1)
        tables, more = f"{tables}\nVALUES = {values!a}", [_DIGITS]
    words = [_READ_WORD] * any(each.words for each in (*environment.sensors, *environment.memory))
    return [tables, act, *taking, *more, *words]


def maze_agent(environment: EnvironmentInfo, rules: RuleList, answers: list[Label]) -> list[str]:
    tables, *taking = _taking(environment, rules, answers)
    has_variants = not all(sensor.words for sensor in environment.sensors)
    inputs = "[x for cell in cells for x in (cell, variant(cell))]" if has_variants else "cells"
    act = _IN_A_MAZE.replace("INPUTS", inputs)
    if states := [word for each in environment.memory for word in each.words]:
        act = act.replace(
            "    words = {", f"    if cell in {states}:\n        return cell\n    words = {{"
        )
    return [tables, act, *taking, *[_VARIANT] * has_variants]


def _taking(environment: EnvironmentInfo, rules: RuleList, answers: list[Label]) -> list[str]:
    """Return the tables of what each answer means, and the functions that carry it out."""
    memory = InternalMemory(environment.memory)
    moves = len(answers) // len(memory.writes)
    heads = {*range(moves), *(head for _, head in rules if isinstance(head, int))}
    actions, writes = {}, {}
    for head in sorted(heads):
        actions[answer := answers[head]] = environment.first_action + head % moves
        if head >= moves:
            pairs = enumerate(zip(memory, memory.writes[head // moves], strict=True))
            writes[answer] = {
                k: a.words[x] if a.words else x for k, (a, x) in pairs if x is not None
            }
    start = [each.words[0] if each.words else 0 for each in memory]
    tables = f"ACTIONS = {actions!a}\nWRITES = {writes!a}\nSTART = {start!a}\nMEMORY = list(START)"
    return [tables, _RESET, _TAKE]


def _steering(box: ActionBox) -> list[str]:
    return [f"SHAPE, DTYPE = {box.shape!a}, {box.dtype!a}\nSTART, MEMORY = [], []", _RESET, _STEER]


_RESET = '''def reset():
    """Call this when an episode begins. It clears whatever the rules remember."""
    MEMORY[:] = START'''
_TAKE = """def take(answer):
    for place, value in WRITES.get(answer, {}).items():
        MEMORY[place] = value
    return ACTIONS[answer]"""
_STEER = '''def take(answer):
    """Give an array if the program uses numpy, as any environment does, and otherwise a list."""
    import sys

    numpy = sys.modules.get("numpy")
    return numpy.array(answer, DTYPE).reshape(SHAPE) if numpy else flat(answer)'''
_DIGITS = '''def digits(number, values):
    """Take apart a number that holds several inputs."""
    if not values:
        return []
    rest, last = divmod(number, len(values[-1]))
    return [*digits(rest, values[:-1]), values[-1][last]]'''
_READ_WORD = """def read_word(word):
    if word is ...:
        raise TypeError("an input that the rules use was not given")
    return word"""
_IN_AN_ENVIRONMENT = '''def act(observation):
    """Return the action for an observation, as the environment gives and takes them."""
    numbers = flat(observation)
    if len(numbers) != COUNT:
        raise ValueError(f"expected an observation of COUNT numbers, not {observation!r}")
    return take(predict(*numbers, *MEMORY))


def flat(observation):
    parts = observation.tolist() if hasattr(observation, "tolist") else observation
    if isinstance(parts, (list, tuple)):
        return [number for part in parts for number in flat(part)]
    return [float(parts)]'''
_AT = """def at(observation, keys):
    return at(observation[keys[0]], keys[1:]) if keys else observation"""
_IN_A_MAZE = '''def act(observation):
    """Return the move, from 0 for north clockwise, for the eight neighbours in that order.

    Each is a letter of the map or, unless the rules use a variant, a word.
    """
    cells = list(observation)
    if len(cells) != 8:
        raise ValueError(f"expected eight neighbours, not {observation!r}")
    return take(predict(*INPUTS, *MEMORY))


def read_word(cell):
    if cell is ...:
        raise TypeError("an input that the rules use was not given")
    words = {".": "free", "f": "food", "g": "food", **dict.fromkeys("oq#t0", "obstacle")}
    word = words.get(str(cell).lower(), str(cell).lower())
    if word not in words.values():
        raise ValueError(f"a cell is free, obstacle or food, not {cell!r}")
    return word'''
_VARIANT = '''def variant(cell):
    """A word does not say which kind of obstacle or food it is."""
    return ... if str(cell).lower() in ("obstacle", "food") else int(str(cell) in tuple("QGqg"))'''
