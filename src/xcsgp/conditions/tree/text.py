"""Turn rows of nodes into syntax trees."""

from collections.abc import Sequence
from typing import Any

from xcsgp.conditions.tree import genome
from xcsgp.language.syntax import Arithmetic, Comparison, Condition, Input, Junction, Not, Number


def to_condition(tree: genome.Tree, names: Sequence[str]) -> Condition:
    stack: list[Any] = []
    for symbol, value in reversed(tree[genome.ROOT : genome.end(tree)].tolist()):
        operator = genome.SPELLINGS[symbol]
        if symbol == genome.INPUT:
            stack.append(Input(names[value]))
        elif symbol == genome.CONSTANT:
            stack.append(Number(value))
        elif symbol < genome.LESS:
            stack.append(Arithmetic(operator, stack.pop(), stack.pop()))
        elif symbol < genome.AND:
            stack.append(Comparison(operator, stack.pop(), stack.pop()))
        elif symbol < genome.NOT:
            stack.append(Junction(operator, (stack.pop(), stack.pop())))
        else:
            stack.append(Not(stack.pop()))
    return stack.pop()
