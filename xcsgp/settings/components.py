"""The user's own components of XCS, as values of the settings that they replace."""

import functools
import inspect
import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import cloudpickle
from pydantic import PlainSerializer, PlainValidator

from xcsgp.errors import SettingsError, did_you_mean
from xcsgp.own_code.importing import import_module
from xcsgp.own_code.reach import Reach, unwrapped
from xcsgp.plain_text import quoted_argument
from xcsgp.settings.values import lower_case, split_list

REPLACEABLE = (
    *("representation", "operators", "selection", "deletion", "fitness"),
    *("prediction", "exploration"),
)

Values = dict[str, bool | int | float]
_WRITTEN = re.compile(r"\s*(\w[\w.-]*?)(?:\.py)?\s*:\s*([\w<>]+)\s*(?:\((.*)\))?\s*")


class Component(str):
    """A function or a class, as the text `MODULE:NAME(PARAMETER=VALUE, ...)`.

    Files hold only that text. So one that was read from a file has no `code`.
    """

    __slots__ = ("code", "name", "values")
    name: str
    values: Values
    code: Any

    def __new__(cls, name: str, values: Values, code: Any = None) -> Self:
        listed = ", ".join(f"{key}={str(values[key]).lower()}" for key in sorted(values))
        self = super().__new__(cls, f"{name}({listed})" if listed else name)
        self.name, self.values, self.code = name, values, code
        return self

    @classmethod
    def of(cls, value: Any) -> "Component":
        """Take text, a function, a class, or a `functools.partial` of either."""
        if isinstance(value, Component):
            return value
        if isinstance(value, functools.partial) and not value.args:
            return cls.of(value.func).given(value.keywords)
        value = unwrapped(value)
        if inspect.isfunction(value) or inspect.isclass(value):
            return cls(f"{value.__module__}:{value.__name__}", {}, value)
        if not isinstance(value, str):
            raise ValueError("it should be a name, a function or a class, and not an instance")
        if not (written := _WRITTEN.fullmatch(value)):
            raise ValueError("write it as MODULE:NAME, or as MODULE:NAME(PARAMETER=VALUE)")
        pairs = (each.partition("=")[::2] for each in split_list(written[3] or ""))
        return cls(f"{written[1]}:{written[2]}", {}).given(dict(pairs))

    def given(self, values: Mapping[str, object]) -> "Component":
        numbers = {key.strip(): _number(key.strip(), value) for key, value in values.items()}
        return Component(self.name, self.values | numbers, self.code)

    def imported(self) -> "Component":
        """Fetch its code, if it has none. Only call this for a name that the user gave."""
        if self.code is not None:
            return self
        path, _, name = self.name.partition(":")
        module = import_module(path, Path.cwd(), self.name)
        if not hasattr(module, name):
            hint = did_you_mean(name, dir(module))
            raise SettingsError(f"{getattr(module, '__file__', path)} has no {name}.{hint}")
        try:
            found = Component.of(getattr(module, name))
        except ValueError:
            raise SettingsError(f"{self.name} is neither a function nor a class") from None
        return Component(self.name, found.values | self.values, found.code)

    def reach(self, setting: str) -> Reach:
        """Follow its code, or say how to supply that."""
        if self.code is None:
            raise SettingsError(
                f"{setting} needs the Python code {self.name}, and no module is imported because a "
                "settings file or a run folder names it. If you trust it, name it yourself, as in "
                f"`xcsgp run FILE --set {quoted_argument(f'{setting}={self}')}` or "
                f"`xcsgp resume DIR {quoted_argument(self.name)}`, or pass it from Python"
            )
        return Reach(self.code)

    def __reduce__(self) -> tuple[Callable[..., "Component"], tuple[object, ...]]:
        packed = None if self.code is None else Reach(self.code).packed()
        return _unpacked, (self.name, self.values, packed)


def _unpacked(name: str, values: Values, packed: bytes | None) -> Component:
    return Component(name, values, packed and cloudpickle.loads(packed))


def _number(name: str, value: object) -> bool | int | float:
    text = str(value).strip().lower()
    if not name.isidentifier():
        raise ValueError("write each of its parameters as NAME=VALUE")
    if text in ("true", "false"):
        return text == "true"
    if re.fullmatch(r"[+-]?\d{1,18}", text):
        return int(text)
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text) and math.isfinite(float(text)):
        return float(text)
    raise ValueError(f"its parameter {name} must be a number, true or false, not {value!r}")


def is_own(value: object) -> bool:
    """Tell whether a setting's value stands for the user's code, and not for a built-in choice."""
    return callable(value) or (isinstance(value, str) and ":" in value)


class BuiltIn(NamedTuple):
    """The built-in values of a setting that also takes a Component."""

    names: tuple[str, ...]

    def checked(self, value: object) -> str:
        if is_own(value) or not isinstance(value, str):
            return Component.of(value)
        if lower_case(value) not in self.names:
            listed = ", ".join(map(repr, self.names))
            raise ValueError(f"it should be {listed}, or your own as MODULE:NAME")
        return str(lower_case(value))


def own_or(*names: str) -> tuple[object, ...]:
    """Return the annotations of a setting that takes these names, or a Component."""
    choices = BuiltIn(names)
    return PlainValidator(choices.checked), PlainSerializer(_itself), choices


def _itself(value: object) -> Any:
    return value


def with_code(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Import the components among the settings that the user gave."""
    named = {key: changes[key] for key in REPLACEABLE if is_own(changes.get(key))}
    for key, value in named.items():
        try:
            component = Component.of(value)
        except ValueError as error:
            raise SettingsError(f"{key} cannot be {value!r}: {error}.") from None
        named[key] = component.imported()
    return {**changes, **named}


def with_parameters(values: Mapping[str, Any]) -> dict[str, Any]:
    """Turn each `SETTING.PARAMETER` into a value of that setting's component."""
    folded = dict(values)
    for key in values:
        setting, _, name = key.partition(".")
        if setting in REPLACEABLE and name:
            if not is_own(folded.get(setting)):
                raise ValueError(f"{key} is a parameter of your own {setting}, and none is given")
            folded[setting] = Component.of(folded[setting]).given({name: folded.pop(key)})
    return folded


def kind_of(representation: object) -> str:
    """Return the built-in kind of conditions that a representation extends, or else `own`."""
    return str(getattr(Component.of(representation).code, "kind", "own"))
