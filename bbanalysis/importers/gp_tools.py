"""The individuals of DEAP, gplearn and Operon. None of those is imported here."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from bbanalysis.importers.program_text import Program, Translator
from bbanalysis.programs.trees import Node, Reader
from xcsgp.language.spelling import name_text

_WITH_ONE_OPERAND = {"/": "inv", **dict.fromkeys(["+", "*", "fmin", "fmax"], "identity")}


def tool_of(thing: object) -> str | None:
    """Name the tool that a class, or one of its bases, comes from."""
    packages = {kind.__module__.partition(".")[0] for kind in type(thing).__mro__}
    tools = {"deap": "DEAP", "gplearn": "gplearn", "pyoperon": "Operon"}
    return next((tool for package, tool in tools.items() if package in packages), None)


def fitness_of(individual: Any) -> tuple[float, str | None]:
    """Return an individual's first objective, and whether the lowest or the highest is best."""
    if hasattr(individual, "raw_fitness_"):  # gplearn's, before the price of its length
        value, is_highest = individual.raw_fitness_, individual.metric.greater_is_better
    elif hasattr(getattr(individual, "fitness", None), "weights"):
        fitness = individual.fitness
        value, is_highest = fitness.values[0] if fitness.valid else None, fitness.weights[0] > 0
    else:
        return math.nan, None
    return math.nan if value is None else float(value), "highest" if is_highest else "lowest"


def of_gplearn(program: Any, translator: Translator) -> Program:
    """Take the nodes themselves, since gplearn prints only three decimals of a constant."""
    reader, names = translator.reader, program.feature_names

    def build() -> Node:
        stack: list[Node] = []
        push, pop, apply = stack.append, stack.pop, reader.apply
        named = cache(lambda k: reader.input(f"X{k}" if names is None else names[k]))
        number = cache(reader.number)
        for node in reversed(program.program):
            if type(node) is int:
                push(named(node))
            elif isinstance(node, float):
                push(number(node))
            elif node.arity == 2:  # most are, and this is quicker
                push(apply(node.name, pop(), pop()))
            else:
                push(apply(node.name, *[pop() for _ in range(node.arity)]))
        return stack[0]

    def written() -> str:
        quoted = copy(program)
        quoted.feature_names = None if names is None else list(map(name_text, names))
        return str(quoted)

    return translator.built(build, len(program.program), written)


def gplearn_parents(program: Any) -> list[int]:
    genome = program.parents or {}
    return [int(genome[key]) for key in ("parent_idx", "donor_idx") if key in genome]


def ancestry_shares(generations: Sequence[Sequence[Any]]) -> list[list[int]]:
    """Count each ancestor as its share of the last generation. A child's goes to its parents."""
    weights = [np.ones(len(generations[-1]))]
    for later in generations[:0:-1]:
        weights.append(np.zeros(len(later)))
        for program, weight in zip(later, weights[-2], strict=True):
            for parent in (parents := gplearn_parents(program) if program else []):
                weights[-1][parent] += weight / len(parents)
    return [each.round().clip(1).astype(int).tolist() for each in reversed(weights)]


def operon_inputs(model: Any) -> dict[int, str]:
    """Operon calls the first column X1, and we call it X0."""
    hashes = sorted(model.variables_, key=lambda each: int(model.variables_[each][1:]))
    names = getattr(model, "feature_names_in_", [f"X{k}" for k in range(len(hashes))])
    return dict(zip(hashes, map(str, names), strict=True))


def of_operon(model: Any, translator: Translator) -> Iterator[tuple[Program, float]]:
    """Yield the last population, with its first objective. The rest is a pool of offspring."""
    inputs = operon_inputs(model)
    printed = [name_text(inputs[each]) for each in model.variables_]
    for individual in model.individuals_[: model.population_size]:
        nodes = individual.Genotype.Nodes
        build = partial(_operon_tree, nodes, inputs, translator.reader)
        written = partial(model.get_model_string, individual.Genotype, 9, printed)
        yield translator.built(build, len(nodes), written), individual.GetFitness(0)


def _operon_tree(nodes: Sequence[Any], inputs: dict[int, str], reader: Reader) -> Node:
    """The nodes are in postfix order, with the first operand last. Any of them has a weight."""
    stack: list[Node] = []
    for node in nodes:
        weight = reader.number(float(str(np.float32(node.Value))))
        if node.IsConstant:
            stack.append(weight)
            continue
        if node.IsVariable:
            tree = reader.input(inputs[node.HashValue])
        else:
            # Its Type would not do: pyoperon 0.6 has those of fmin and fmax swapped.
            name, operands = node.Name, [stack.pop() for _ in range(node.Arity)]
            if len(operands) == 1:
                tree = reader.apply(_WITH_ONE_OPERAND.get(name, name), *operands)
            else:
                tree = reduce(partial(reader.apply, name), operands)
        stack.append(tree if weight.head == 1 else reader.apply("*", weight, tree))
    return stack[0]
