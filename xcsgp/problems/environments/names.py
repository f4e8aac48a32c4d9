"""What Gymnasium's documentation calls the inputs and the actions of its own environments."""

from typing import Any, NamedTuple

from xcsgp.problems.environments.wrappers import layers_of

# The wrappers that change no observation, action or reward.
HARMLESS = {
    *("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics"),
    *("HumanRendering", "RenderCollection", "RecordVideo"),
}


class Names(NamedTuple):
    inputs: str = ""
    actions: str = ""
    controls: str = ""
    """The actions, where they are continuous."""
    digits: tuple[tuple[str, ...] | int, ...] = ()
    """If an observation is one number that holds several: each one's words, or how many values."""


_STANDS = "red", "green", "yellow", "blue"
_NAMES = {
    "AcrobotEnv": Names(
        "cos_angle1 sin_angle1 cos_angle2 sin_angle2 angular_velocity1 angular_velocity2",
        "negative_torque no_torque positive_torque",
    ),
    "BlackjackEnv": Names("player_sum dealer_card usable_ace", "stick hit"),
    "CartPoleEnv": Names("position velocity angle angular_velocity", "left right"),
    "CliffWalkingEnv": Names("square", "up right down left"),
    "Continuous_MountainCarEnv": Names("position velocity", controls="force"),
    "FrozenLakeEnv": Names("square", "left down right up"),
    "LunarLander": Names(
        "x y x_velocity y_velocity angle angular_velocity leg1_contact leg2_contact",
        "nothing left_engine main_engine right_engine",
        "main_engine side_engine",
    ),
    "MountainCarEnv": Names("position velocity", "left coast right"),
    "PendulumEnv": Names("cos_angle sin_angle angular_velocity", controls="torque"),
    "TaxiEnv": Names(
        "row column passenger destination",
        "south north east west pickup dropoff",
        digits=(5, 5, (*_STANDS, "taxi"), _STANDS),
    ),
}


def known_names(env: Any) -> Names:
    """Return the names of the inputs and of the actions, unless a wrapper may have changed them."""
    from gymnasium import ActionWrapper, ObservationWrapper, RewardWrapper

    *wrappers, core = layers_of(env)
    is_theirs = type(core).__module__.startswith("gymnasium.envs.")
    names = _NAMES.get(type(core).__name__, Names()) if is_theirs else Names()
    for wrapper in (each for each in wrappers if type(each).__name__ not in HARMLESS):
        if not isinstance(wrapper, ActionWrapper | RewardWrapper):
            names = names._replace(inputs="", digits=())
        if not isinstance(wrapper, ObservationWrapper | RewardWrapper):
            names = names._replace(actions="", controls="")
    return names
