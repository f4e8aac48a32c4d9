"""How every report is made from its templates. Users' text is always escaped."""

from collections.abc import Callable, Mapping

from jinja2 import Environment, MemcachedBytecodeCache, PackageLoader, StrictUndefined

from xcsgp import __version__
from xcsgp.plain_text import percent


class _Compiled(dict[str, bytes]):
    """The templates that this process has compiled, which takes longer than filling them."""

    def set(self, key: str, value: bytes, timeout: int | None = None) -> None:
        self[key] = value


_compiled = MemcachedBytecodeCache(_Compiled())  # type: ignore[arg-type]


def render_page(
    package: str, filters: Mapping[str, Callable[..., object]], **values: object
) -> str:
    """Fill a package's templates/report.html. Its other templates see the same values."""
    environment = Environment(
        loader=PackageLoader(package, "templates"),
        bytecode_cache=_compiled,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, **filters}
    environment.globals |= {"version": __version__, **values}
    return environment.get_template("report.html").render()
