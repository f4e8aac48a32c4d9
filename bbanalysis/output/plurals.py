"""Numbers of things, in words."""


def count(number: float, noun: str) -> str:
    """Count something.

    >>> count(1, "run"), count(1500, "run"), count(6.5, "block")
    ('1 run', '1,500 runs', '6.5 blocks')
    """
    return f"{number:,.1f}".removesuffix(".0") + f" {noun}{'' if number == 1 else 's'}"
