"""What Gymnasium's documentation calls the inputs and the actions of its own environments."""

from typing import Any

from xcsgp.problems.environments.wrappers import layers_of

# The wrappers that change no observation, action or reward.
HARMLESS = {
    *("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics"),
    *("HumanRendering", "RenderCollection", "RecordVideo"),
}
_NAMES = {
    "AcrobotEnv": (
        "cos_angle1 sin_angle1 cos_angle2 sin_angle2 angular_velocity1 angular_velocity2",
        "negative_torque no_torque positive_torque",
    ),
    "BlackjackEnv": ("player_sum dealer_card usable_ace", "stick hit"),
    "CartPoleEnv": ("position velocity angle angular_velocity", "left right"),
    "CliffWalkingEnv": ("square", "up right down left"),
    "FrozenLakeEnv": ("square", "left down right up"),
    "LunarLander": (
        "x y x_velocity y_velocity angle angular_velocity leg1_contact leg2_contact",
        "nothing left_engine main_engine right_engine",
    ),
    "MountainCarEnv": ("position velocity", "left coast right"),
    "TaxiEnv": ("row column passenger destination", "south north east west pickup dropoff"),
}
_DIGITS = {"row column passenger destination": (5, 5, 5, 4)}
_STANDS = "red", "green", "yellow", "blue"
DIGIT_WORDS: dict[tuple[int, ...], tuple[tuple[str, ...], ...]] = {
    (5, 5, 5, 4): ((), (), (*_STANDS, "taxi"), _STANDS)
}


def known_digits(env: Any) -> tuple[int, ...]:
    """Return the sizes of the parts that an environment packs into one number, if it does."""
    return _DIGITS.get(" ".join(known_names(env)[0]), ())


def known_names(env: Any) -> tuple[list[str], list[str]]:
    """Return the names of the inputs and of the actions, unless a wrapper may have changed them."""
    from gymnasium import ActionWrapper, ObservationWrapper, RewardWrapper

    *wrappers, core = layers_of(env)
    is_theirs = type(core).__module__.startswith("gymnasium.envs.")
    inputs, actions = _NAMES.get(type(core).__name__, ("", "")) if is_theirs else ("", "")
    for wrapper in wrappers:
        if type(wrapper).__name__ not in HARMLESS:
            inputs *= isinstance(wrapper, ActionWrapper | RewardWrapper)
            actions *= isinstance(wrapper, ObservationWrapper | RewardWrapper)
    return inputs.split(), actions.split()
