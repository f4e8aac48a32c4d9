"""How every report's templates are loaded. Users' text is always escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from xcsgp.plain_text import percent


def templates_of(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = percent
    return environment
