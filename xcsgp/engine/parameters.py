"""The settings that the kernels read."""

from typing import Any, NamedTuple

from xcsgp.jit.references import by_reference
from xcsgp.settings import Settings


@by_reference
class Parameters(NamedTuple):
    """Each field is the setting of that name, or a choice among a setting's values."""

    population_size: int
    exploration_rate: float
    writes: int
    """What an action may do to the internal register: keep, clear or set each bit."""
    beta: float
    gamma: float
    gradient: bool
    alpha: float
    epsilon_0: float
    nu: float
    theta_ga: float
    crossover_rate: float
    mutation_rate: float
    theta_del: int
    delta: float
    theta_sub: int
    ga_subsumption: bool
    action_set_subsumption: bool
    tournament_size: float
    initial_prediction: float
    initial_error: float
    initial_fitness: float
    offspring_error: float
    offspring_fitness: float
    offspring_experience: int
    guided: bool
    guided_narrowing: bool
    eta: float
    rls_delta: float
    rls_lambda: float
    rls: bool
    tournament: bool
    error_first: bool
    lifetime_estimates: bool
    fixed_fitness: bool
    random_deletion: bool
    random_exploration: bool
    roulette_exploration: bool
    own: tuple[tuple[float, ...], ...]
    """For each function of the user's components, the values of its own parameters."""

    @property
    def kinds(self) -> tuple[type, ...]:
        """The user's components come with a subclass, which `entry_point` compiles for."""
        return (type(self),)

    @classmethod
    def of(cls, settings: Settings) -> "Parameters":
        values: dict[str, Any] = dict(settings) | {
            "guided": settings.guides_the_ga,
            # A computed prediction needs more visits than a narrowed condition would get.
            "guided_narrowing": settings.guides_the_ga and settings.prediction == "constant",
            "writes": 3 ** (settings.memory or 0),
            "rls": settings.prediction == "rls",
            "tournament": settings.selection == "tournament",
            "error_first": settings.update_order == "error_first",
            "lifetime_estimates": settings.estimates == "lifetime",
            "fixed_fitness": settings.fitness == "fixed",
            "random_deletion": settings.deletion == "random",
            "random_exploration": settings.exploration == "random",
            "roulette_exploration": settings.exploration == "roulette",
            "own": (),
        }
        return cls(*(values[name] for name in cls._fields))
