"""Every setting, with its default, limits and meaning. docs/settings.md is made from this."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from xcsgp.errors import InputError, SettingsError, did_you_mean
from xcsgp.language import InputRange, parse_ranges
from xcsgp.language.internal import MOST_BITS, MOST_STATES
from xcsgp.language.operators import BASIC, FUNCTIONS
from xcsgp.settings import readers
from xcsgp.settings.changes import Changes
from xcsgp.settings.components import (
    REPLACEABLE,
    BuiltIn,
    Component,
    kind_of,
    own_or,
    with_parameters,
)
from xcsgp.settings.defaults import (
    LARGEST_TREE,
    OWN_FUNCTION,
    OWN_MAZE,
    SMALL_TREE,
    task_of,
    with_defaults,
)
from xcsgp.settings.values import AnyCase, Functions, ProblemName, RangeTexts, Whole, Words

MAX_POPULATION = 1_000_000
REWARD = 1000.0  # for the right action
MAX_REWARD = 1e100  # so that no estimate can overflow
EARLY_STEPS = 25, 50, 100, 150, 200, 250, 300, 400, 500, 600, 800
MAX_MATCH_BITS = 2**34  # a bit for each tree and test point

# A file may hold settings that its run does not read, since `xcsgp settings` prints them all.
# But these must then have their defaults, as any other value would promise something.
_NEVER_IDLE = (
    *("inputs", "domain", "reward", "initial_population", "patience", "max_steps"),
    *("action_names", "test_episodes", "functions", "search_effort", "blocks"),
    *("noise_swap", "noise_sigma", "imbalance", "changes", "prediction", "slip", "memory"),
    "total_steps",
)
_SWITCHES = *_NEVER_IDLE, "guidance", "ga_subsumption", "action_set_subsumption"
_PAPER_SYMBOLS = {
    "n": "population_size",
    "mu": "mutation_rate",
    "chi": "crossover_rate",
    "p#": "p_hash",
    "e0": "epsilon_0",
    "tau": "tournament_size",
}


class Settings(BaseModel):
    """A complete, checked description of a batch of runs."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )

    # The problem
    target: str | None = readers.NOT_A_FIT.setting(
        None,
        "The condition to learn: action 1 is right where it holds. Or a function to approximate.",
    )
    problem: ProblemName = readers.NOT_A_FIT.setting(
        None, "Instead of a target, a problem such as mux20, maze4, my.maze or gym:CartPole-v1."
    )
    inputs: Words = readers.NAMED_INPUTS.setting(
        (), "A target's inputs, if there are more than it names; or an environment's, in order."
    )
    domain: RangeTexts = readers.ON_A_DOMAIN.setting(
        (),
        "Input ranges, each LO..HI or NAME=LO..HI; 0..9 where none is given. "
        "With a decimal point, as in 0.0..1.0, an input is real.",
    )
    reward: Annotated[Literal["plain", "layered", "constant", "random"], AnyCase] = (
        readers.REWARDS.setting(
            "plain",
            "1000 if right and 0 if wrong; the multiplexers' layers; always 1000; "
            "or 0 or 1000 by chance.",
        )
    )

    # Noise, imbalance and change
    noise_swap: float = readers.SINGLE_STEP.setting(
        0, "The share of problems in which the right action and another swap rewards.", ge=0, le=1
    )
    noise_sigma: float = readers.ON_A_DOMAIN.setting(
        0,
        "The standard deviation of Gaussian noise on every reward; a right action earns 1000.",
        ge=0,
        le=1e9,
    )
    imbalance: float = readers.SINGLE_STEP.setting(
        0,
        "How many points of the other classes are drawn for one of class 1; "
        "0 draws all points alike.",
        ge=0,
        le=1e9,
    )
    changes: Changes = readers.ON_A_DOMAIN.setting(
        (), "Targets that take over during a run, each STEP:TARGET, as in 5000:X0 > 4."
    )

    # Multi-step problems
    maze: Words = readers.MAZE.setting(
        (), "The rows of your own maze, as they were read from its file."
    )
    action_names: Words = readers.ENVIRONMENT.setting(
        (), "What to call an environment's actions, in order."
    )
    gamma: float = readers.MULTI_STEP.setting(
        0.9, "The discount of a reward that is one step away.", gt=0, le=1
    )
    gradient: bool = readers.PLAIN_MULTI_STEP.setting(
        False, "Whether a prediction moves by its classifier's share of the action set's fitness."
    )
    max_steps: Whole = readers.MULTI_STEP.setting(
        0,
        "The steps after which an episode is cut off; 0 means the environment's limit, or 1,000.",
        ge=0,
        le=1_000_000,
    )
    slip: float = readers.MAZE.setting(
        0, "The chance that a move goes one direction to its left or right instead.", ge=0, lt=1
    )
    memory: Whole | None = readers.MULTI_STEP.setting(
        None,
        f"The states that the default learner's policy may keep, by default as many as pay; or the "
        f"bits of plain XCS's internal register, by default none, and at most {MOST_BITS}.",
        ge=0,
        le=MOST_STATES,
    )
    test_episodes: Whole = readers.ENVIRONMENT.setting(
        0, "Episodes in an environment's last test; 0 means until it is precise.", ge=0, le=10**7
    )

    # The experiment
    runs: Whole = readers.NOT_A_FIT.setting(1, "Number of runs.", ge=1, le=100_000)
    seed: Whole = readers.EVERY_RUN.setting(0, "Seed of the first run; run k has seed + k.", ge=0)
    problems: Whole = readers.NOT_A_LIST_FIT.setting(
        50_000, "Learning steps, or episodes, in each run.", ge=1
    )
    total_steps: Whole = readers.ENVIRONMENT.setting(
        0, "End a run once another episode might take it past so many steps; 0 for never.", ge=0
    )
    patience: Whole = readers.SOLVABLE.setting(
        0,
        "End a run that has been solved, with rules no shorter, for so many steps; 0 for never.",
        ge=0,
    )
    max_seconds: float = readers.NOT_A_FIT.setting(
        0, "End a run after so many seconds; 0 for never.", ge=0
    )
    snapshot_every: Whole = readers.EVERY_RUN.setting(
        1000, "Steps between snapshots; 0 keeps only the last.", ge=0
    )
    early_snapshots: bool = readers.EVERY_RUN.setting(
        False,
        "Whether 11 more are taken in the first 1,000 steps. "
        "It is on for the default learner, unless snapshot_every is given.",
    )
    lineage: bool = readers.EVERY_RUN.setting(
        True, "Whether to record how each classifier is born."
    )
    measure_every: Whole = readers.EVERY_RUN.setting(
        0,
        "Steps between rows of metrics.csv; 0 means 100 (semantic: 250), or 1000 past 256 points.",
        ge=0,
    )
    test_size: Whole = readers.ON_A_DOMAIN.setting(
        5000,
        "Points sampled to measure accuracy, where the domain has over 16,384.",
        ge=1,
        le=100_000,
    )

    learner: Annotated[Literal["xcs", "ucs"] | None, AnyCase] = readers.LEARNER.setting(
        "xcs",
        "Learn from the reward of one action, or from the right class. "
        "A fit has none unless you name one, and then takes its rules from that population.",
    )

    # Conditions
    representation: Annotated[str, *own_or("tree", "ternary", "interval")] = (
        readers.NOT_A_LIST_FIT.setting(
            "tree", "GP trees; strings of 0, 1 and #; or an interval for each input."
        )
    )
    operators: Annotated[str, *own_or("standard")] = readers.XCS.setting(
        "standard", "Covering, crossover and mutation: those of the representation."
    )
    mode: Annotated[Literal["classic", "semantic"], AnyCase] = readers.MODE.setting(
        "semantic",
        "Whether a tree stands for itself, as in 2007, or for the points that it matches.",
    )
    max_nodes: Whole = readers.TREES_OR_LISTS.setting(
        SMALL_TREE,
        "The size limit of a tree. For the default learner a yes/no test is one node.",
        ge=3,
        le=LARGEST_TREE,
    )
    division: bool = readers.TREES_OR_LISTS.setting(False, "Whether trees may divide.")
    functions: Functions = readers.TREES_OR_LISTS.setting(
        (), "What trees may use beyond + - *, as in mod,abs. The name div does what division does."
    )
    constants: RangeTexts = readers.TREES.setting(
        (), "Ranges LO..HI of a tree's constants; by default the inputs' and 0..9."
    )
    p_hash: float = readers.TERNARY.setting(
        0.5, "P#: the chance of # at each position in ternary covering.", ge=0, le=1
    )
    mutation: Annotated[Literal["niche", "free"], AnyCase] = readers.TERNARY.setting(
        "niche", "Whether a mutated ternary condition must still match the point."
    )
    cover_spread: float = readers.INTERVALS.setting(
        0,
        "How far a covering interval may reach to each side, as a share of the range; "
        "0 suits it to N and the number of inputs.",
        ge=0,
        le=1000,
    )
    mutation_step: float = readers.INTERVALS.setting(
        0.1, "How far mutation may move an interval's bound, as a share of the range.", gt=0, le=1
    )

    # Semantic mode
    search_effort: float = readers.SEARCH.setting(
        0, "How much to search remembered rewards for rules; 0 for not at all.", ge=0, le=1000
    )
    guidance: bool = readers.XCS.setting(
        False, "Reuse: whether the frequent parts of good classifiers guide the making of new ones."
    )
    blocks: Words = readers.SEARCH.setting(
        (), "Conditions to use as blocks from the start; --blocks reads them from a file."
    )

    # XCS (Butz et al. 2004, sections II and VI-B)
    population_size: Whole = readers.XCS_OR_FUNCTION.setting(
        1000, "N: the most microclassifiers.", ge=4, le=MAX_POPULATION
    )
    exploration: Annotated[str, *own_or("random", "epsilon", "roulette")] = (
        readers.EXPLORING.setting(
            "random",
            "How an action is chosen while learning: at random; the best one, but for a share at "
            "random; or in proportion to the predictions.",
        )
    )
    exploration_rate: float = readers.EPSILON.setting(
        0.5, "The share of actions that are chosen at random.", ge=0, le=1
    )
    beta: float = readers.XCS.setting(0.2, "The learning rate.", gt=0, le=1)
    estimates: Annotated[Literal["recent", "lifetime"], AnyCase] = readers.XCS.setting(
        "recent", "Whether prediction and error move at rate beta, or stay plain averages for life."
    )
    update_order: Annotated[Literal["error_first", "prediction_first"], AnyCase] = (
        readers.NOT_UCS.setting(
            "prediction_first", "Whether the error is measured from the old prediction, or the new."
        )
    )
    alpha: float = readers.ACCURACY.setting(0.1, "The drop in accuracy at epsilon_0.", gt=0, le=1)
    epsilon_0: float = readers.XCS_OR_FUNCTION.setting(
        10, "The error below which a classifier is accurate. A function's is 1% of its range.", gt=0
    )
    nu: float = readers.ACCURACY.setting(5, "How steeply accuracy falls with error.", gt=0)
    theta_ga: float = readers.XCS.setting(
        25, "The mean wait of an action set between GA events.", ge=0
    )
    crossover_rate: float = readers.XCS.setting(
        0.8, "Chi: the chance that offspring are crossed.", ge=0, le=1
    )
    mutation_rate: float = readers.XCS.setting(
        0.04, "Mu: the chance per symbol, node and action.", ge=0, le=1
    )
    selection: Annotated[str, *own_or("roulette", "tournament")] = readers.XCS.setting(
        "roulette", "How parents are chosen."
    )
    tournament_size: float = readers.TOURNAMENT.setting(
        0.4, "The share of an action set in a tournament.", ge=0.001, le=1
    )
    theta_del: Whole = readers.VOTE.setting(
        20, "The experience after which low fitness raises a deletion vote.", ge=0
    )
    delta: float = readers.VOTE.setting(
        0.1, "The share of mean fitness that counts as low.", ge=0, le=1
    )
    theta_sub: Whole = readers.XCS.setting(20, "The experience that a subsumer must exceed.", ge=0)
    ga_subsumption: bool = readers.SUBSUMING.setting(
        False, "Whether accurate parents absorb offspring that they include."
    )
    action_set_subsumption: bool = readers.SUBSUMING.setting(
        False, "Whether an action set's most general accurate classifier absorbs those it includes."
    )
    initial_prediction: float = readers.NOT_UCS.setting(
        10, "The prediction of a covering classifier.", ge=-1e9, le=1e9
    )
    initial_error: float = readers.NOT_UCS.setting(
        0, "The error of a covering classifier.", ge=0, le=1e9
    )
    initial_fitness: float = readers.XCS.setting(
        0.01, "The fitness of a covering classifier.", ge=1e-9, le=1
    )
    offspring_error: float = readers.NOT_UCS.setting(
        0.8, "An offspring's error, as a share of its parents'.", ge=0, le=1
    )
    offspring_fitness: float = readers.XCS.setting(
        0.1, "An offspring's fitness, as a share of its parents'.", ge=0.001, le=1
    )
    offspring_experience: Whole = readers.XCS.setting(
        1, "An offspring's experience. With 0, its first update erases what it inherited.", ge=0
    )

    # XCSF (Wilson 2002)
    prediction: Annotated[str, *own_or("constant", "nlms", "rls", "formula")] = (
        readers.PREDICTING.setting(
            "constant",
            "What a classifier predicts: one number; a linear function of the inputs, learned by "
            "normalized least mean squares, or by recursive least squares; or a formula that the "
            "default learner finds, which it chooses for a function and for continuous rewards.",
        )
    )
    eta: float = readers.NLMS.setting(
        0.5, "The share of its miss at a point that a prediction corrects.", gt=0, le=1
    )
    rls_delta: float = readers.RLS.setting(
        1000, "How little a new classifier trusts its first weights.", ge=1e-6, le=1e9
    )
    rls_lambda: float = readers.RLS.setting(
        1, "How much of the past a prediction keeps at each update.", ge=0.5, le=1
    )

    debug: bool = readers.XCS.setting(
        False, "Whether XCS runs as plain Python, which is slow, so that a debugger can follow it."
    )

    # Switches for the experiments on specificity (section IV)
    fitness: Annotated[str, *own_or("accuracy", "fixed")] = readers.XCS.setting(
        "accuracy", "Fitness by relative accuracy, or the same for every microclassifier."
    )
    deletion: Annotated[str, *own_or("vote", "random")] = readers.XCS.setting(
        "vote", "Deletion by action set size and fitness, or uniformly."
    )
    initial_population: Annotated[Literal["empty", "filled"], AnyCase] = (
        readers.ON_A_DOMAIN.setting("empty", "Start with no classifiers, or with N random ones.")
    )

    @classmethod
    def of(cls, values: Mapping[str, Any], place: str = "") -> Self:
        """Check some values, and fill in the defaults. `place` says where they came from."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise SettingsError(place + _explain(error.errors()[0])) from None

    @property
    def kind(self) -> str:
        """Which conditions these are: ternary, interval, the mode of the trees, or own."""
        if isinstance(self.representation, Component):
            return kind_of(self.representation)
        return self.mode if self.representation == "tree" else self.representation

    @property
    def notation(self) -> Literal["tree", "ternary", "interval"]:
        """How conditions are written in snapshots. A user's own are read as trees are."""
        # On a table, every condition is printed in the words of the columns.
        if self.task == "table" or self.kind not in ("ternary", "interval"):
            return "tree"
        return "ternary" if self.kind == "ternary" else "interval"

    @property
    def components(self) -> dict[str, Component]:
        """The user's own components, by the settings that they replace."""
        values = ((name, getattr(self, name)) for name in REPLACEABLE)
        return {name: value for name, value in values if isinstance(value, Component)}

    @property
    def task(self) -> str:
        """Which kind of task this is: single-step, function, table, maze or environment."""
        return task_of(self.problem, self.target)

    @property
    def computes(self) -> bool:
        """Whether predictions are computed from the inputs, as in XCSF."""
        return self.prediction != "constant"

    @property
    def is_supervised(self) -> bool:
        """Whether the learner is UCS, which is told each point's class."""
        return self.learner == "ucs"

    @property
    def keeps_lists(self) -> bool:
        """Whether the learner is the search for a list of rules, and not an XCS."""
        searches = self.kind == "semantic" and self.search_effort > 0
        if self.task == "table":
            return self.learner is None
        return searches and (self.task != "single-step" or self.prediction == "formula")

    @property
    def default_prediction(self) -> float | None:
        """What an action predicts where no classifier advocates it. UCS predicts nothing."""
        return None if self.is_supervised else self.initial_prediction

    @property
    def guides_the_ga(self) -> bool:
        """Whether guidance works through the GA. Where there is a search, it works through that."""
        return self.guidance and not self.search_effort

    @property
    def build(self) -> tuple[object, ...]:
        """What decides the kernels that a run needs."""
        own = [(key, each.reach(key).digest, *each.values) for key, each in self.components.items()]
        learner = self.learner, self.kind, self.keeps_lists, self.computes
        return self.task, *learner, self.initial_population, self.debug, *own

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.runs)

    def snapshot_after(self, step: int) -> int:
        """Return the step of the next snapshot, if the run does not end first."""
        every = self.snapshot_every
        regular = step - step % every + every if every else sys.maxsize
        return min([regular, *(e for e in EARLY_STEPS if self.early_snapshots and e > step)])

    @property
    def arithmetic(self) -> list[str]:
        """The spellings of the arithmetic operators that trees may use."""
        wanted = {*self.functions, *["div"] * self.division}
        return [*BASIC, *(each.spelling for name, each in FUNCTIONS.items() if name in wanted)]

    def lacking(self, spellings: Iterable[str]) -> str | None:
        """Return the setting that would let trees use these operators too, unless they may."""
        more = set(spellings) - set(self.arithmetic)
        names = [name for name, each in FUNCTIONS.items() if each.spelling in more]
        if names == ["div"]:
            return "division=true"
        return f"functions={','.join([*self.functions, *names])}" if names else None

    @property
    def constant_ranges(self) -> list[InputRange]:
        ends = [each for spec in self.constants for each in parse_ranges([spec]).values()]
        return [InputRange.between("constants", *each) for each in ends]

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_kind(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        return with_defaults(with_parameters(values))

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.target is not None and self.problem is not None:
            raise ValueError("give a target or a problem, not both")
        self._check_learner()
        for name in _NEVER_IDLE:
            is_idle = not readers_of(name).reads(self)
            if is_idle and getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(_unread(name, self))
        is_named = self.problem not in (None, "custom", OWN_FUNCTION) and readers.ON_A_DOMAIN.reads(
            self
        )
        if is_named and (self.inputs or self.domain):
            raise ValueError(f"{self.problem} has its own inputs, so it takes no inputs or domain")
        if bool(self.maze) != (self.problem == OWN_MAZE):
            raise ValueError("give your own maze as a file whose name ends in .maze")
        if self.task == "maze" and (self.gamma == 1 or not self.max_steps):
            raise ValueError("in a maze, gamma must be below 1, and max_steps above 0")
        if (
            self.kind in ("classic", "semantic")
            and self.population_size * self.test_size > MAX_MATCH_BITS
        ):
            raise ValueError(
                f"with trees, population_size times test_size has a limit of {MAX_MATCH_BITS:,}"
            )
        if not self.keeps_lists and (self.memory or 0) > MOST_BITS:
            raise ValueError(f"for plain XCS, memory counts bits, and the limit is {MOST_BITS}")
        if self.kind == "classic" and (self.ga_subsumption or self.action_set_subsumption):
            raise ValueError("classic trees have no subsumption")
        parse_ranges(self.domain)
        self.constant_ranges  # noqa: B018 (it raises if one is bad)
        return self

    def _check_learner(self) -> None:
        is_ucs = self.is_supervised
        if is_ucs and readers.MULTI_STEP.reads(self):
            raise ValueError(
                "UCS must be told the right action at each step, which a maze or an environment "
                "does not do; use learner=xcs"
            )
        if is_ucs and self.task == "function":
            raise ValueError("UCS must be told a class, and a function has none; use learner=xcs")
        if self.prediction == "formula" and not (
            self.keeps_lists and readers.ON_A_DOMAIN.reads(self)
        ):
            raise ValueError(
                "prediction=formula is for a function or a single-step problem, and needs the "
                "default learner: representation=tree, mode=semantic and search_effort above 0"
            )
        is_computed = self.computes or self.task == "function"
        if self.kind == "semantic" and is_computed and self.prediction != "formula":
            raise ValueError(
                "mode=semantic finds its formulas by its search, with prediction=formula; "
                "XCSF's trees have mode=classic"
            )
        if self.kind == "semantic" and (is_ucs or (self.learner and self.task == "table")):
            learner = "UCS" if is_ucs else "on a table, XCS"
            raise ValueError(f"{learner} has no semantic mode; give mode=classic")
        if is_ucs and self.epsilon_0 >= REWARD:
            raise ValueError(f"in UCS no error passes {REWARD:g}, so epsilon_0 must be below that")
        if is_ucs and self.exploration != "random":
            raise ValueError(_unread("exploration", self))


def checked_reward(reward: float) -> float:
    if not abs(reward) <= MAX_REWARD:
        raise InputError(f"a reward must be a number within ±{MAX_REWARD:g}, not {reward}")
    return float(reward)


def readers_of(name: str) -> readers.Readers:
    marks = Settings.model_fields[name].metadata
    return next(each for each in marks if isinstance(each, readers.Readers))


def choices_of(name: str) -> tuple[str, ...]:
    """Return the names that a setting takes, if it is a choice."""
    field = Settings.model_fields[name]
    options = (each for part in get_args(field.annotation) for each in get_args(part) or [part])
    literals = tuple(each for each in options if isinstance(each, str))
    return next((each.names for each in field.metadata if isinstance(each, BuiltIn)), literals)


def refuse_unread(given: Mapping[str, object], runs: Sequence[Settings]) -> None:
    """Refuse a setting that the user gave, if none of some runs would read it.

    A feature that these runs cannot have may still be switched off, to undo a file's value.
    """
    for name in (name for name in Settings.model_fields if given.get(name) is not None):
        is_off = name in _SWITCHES and not any(getattr(each, name) for each in runs)
        if not (is_off or any(map(readers_of(name).reads, runs))):
            raise SettingsError(_unread(name, runs[0]))


def _unread(name: str, settings: Settings) -> str:
    problem = {"table": "a table", None: "a target"}.get(settings.problem, settings.problem)
    problem = "a function" if settings.task == "function" else problem
    cause = f"{name} does not apply to this run of {problem}; it is read only by "
    cause += readers_of(name).name
    if "XCS" in readers_of(name).name and settings.keeps_lists:
        cause += ". This run searches for a list of rules instead"
        cause += "; learner=xcs or learner=ucs trains a population" * (settings.task == "table")
        cause += "; mode=classic gives XCSF" * (settings.task == "function")
        cause += "; prediction=constant or prediction=rls gives XCS" * (
            settings.task == "single-step"
        )
    return cause


def _explain(fault: Mapping[str, Any]) -> str:
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if not fault["loc"]:
        return cause
    name = str(fault["loc"][0])
    if fault["type"] == "extra_forbidden":
        hint = did_you_mean(_PAPER_SYMBOLS.get(name.lower(), name), Settings.model_fields)
        return f"unknown setting '{name}'.{hint or ' `xcsgp settings` lists them.'}"
    hint = did_you_mean(str(fault["input"]), choices_of(name))
    return f"{name} cannot be {fault['input']!r}: {cause}.{hint}"
