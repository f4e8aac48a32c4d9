"""Turn a tool's programs into our text, and keep count of what could not be kept."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from bbanalysis.importers.population_file import PopulationError
from bbanalysis.programs.functions import FUNCTIONS
from bbanalysis.programs.translation import (
    CONDITION_HEADS,
    condition_text,
    is_boolean,
    truth_inputs,
)
from bbanalysis.programs.trees import OPERANDS, Node, Reader, check_size, size_of
from xcsgp.errors import ConditionError
from xcsgp.language.polynomials import TooLarge
from xcsgp.language.syntax import OPPOSITE

_MEMO_PROGRAMS = 20_000


class Program(NamedTuple):
    text: str
    size: int
    """Its nodes, as the tool has it."""


class Translator:
    def __init__(self, primitives: Mapping[str, str | None]) -> None:
        for name, meaning in primitives.items():
            try:
                strangers = meaning and Reader().read(meaning).inputs - set(OPERANDS)
            except (ConditionError, TooLarge) as error:
                raise PopulationError(f"the meaning of {name}: {error}") from None
            if strangers:
                raise PopulationError(f"the meaning of {name} must call its operands a, b and c")
        self.reader, self._ours = Reader(primitives), Reader()
        self.kinds: set[bool | None] = set()
        """Whether each program that was met is Boolean."""
        self.truths: set[str] = set()
        self.tests: dict[str, Node] = {}
        """The short comparisons, whose constants hint at the inputs' ranges."""
        self.too_large: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        self._programs: dict[str, Program] = {}
        self._conditions: dict[str, str | None] = {}

    def of_text(self, text: str) -> Program:
        if text not in self._programs:
            if len(self._programs) > _MEMO_PROGRAMS:
                self._programs = {}
            self._programs[text] = self.built(
                lambda: self.reader.read(text), size_of(text), lambda: text
            )
        return self._programs[text]

    def built(self, build: Callable[[], Node], size: int, written: Callable[[], str]) -> Program:
        """Build a program with the reader. One that passes a limit stays as it is `written`."""
        self.reader.make_room()
        try:
            check_size(size)
            tree = build()
        except TooLarge as limit:
            self.too_large[str(limit)] += 1
            return Program(" ".join(written().split()), size)
        self.kinds.add(is_boolean(tree))
        if False not in self.kinds:
            self.truths |= truth_inputs(tree)
            self.tests |= {n.text: n for n in tree.walk() if n.head in OPPOSITE and n.size <= 5}
        return Program(tree.text, size)

    def condition(self, program: Program) -> str | None:
        """Write a Boolean program as a condition, or note that it cannot be one."""
        if program.text not in self._conditions:
            if len(self._conditions) > _MEMO_PROGRAMS:
                self._conditions = {}
            try:
                self._conditions[program.text] = condition_text(self._ours.read(program.text))
            except TooLarge as limit:
                self._conditions[program.text] = None
                self.left_out[str(limit)] += 1
        return self._conditions[program.text]

    @property
    def are_conditions(self) -> bool:
        """Whether the programs are Boolean, and hold only what conditions have."""
        if False in self.kinds or self.opaque:
            return False
        heads = {node.head for each in self._meanings for node in each.walk() if node.operands}
        return (True in self.kinds or "if" in heads) and heads <= CONDITION_HEADS

    @property
    def opaque(self) -> list[str]:
        return sorted({name for (name, _), meaning in self.reader.met.items() if not meaning})

    @property
    def _meanings(self) -> list[Node]:
        return [meaning for meaning in self.reader.met.values() if meaning]

    def notes(self) -> list[str]:
        notes = [
            f"{name} is taken for {meaning.text}: {_PROTECTIONS[meaning.head]}."
            for (name, arity), meaning in self.reader.met.items()
            if meaning and meaning.head in _PROTECTIONS and (name, arity) not in FUNCTIONS
        ]
        if self.opaque:
            notes.append(
                f"Not known, and so kept as opaque functions: {', '.join(self.opaque)}. "
                "--primitive, or `primitives` in Python, gives a meaning."
            )
        if self.left_out:
            return notes + [f"Left out, since {why}: {n:,}." for why, n in self.left_out.items()]
        return notes + [f"Kept whole, since {why}: {n:,}." for why, n in self.too_large.items()]


_PROTECTIONS = {
    "/": "1 where it would divide by 0",
    "pdiv": "1 where b is within 0.001 of 0, as in gplearn",
}
