"""Any text, spelt so that pdflatex sets it without packages."""

import unicodedata

from xcsgp.plain_text import one_line

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi "
    "rho varsigma sigma tau upsilon phi chi psi omega"
)
_CAPITALS = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
_MATHS = {
    **{chr(0x3B1 + k): name for k, name in enumerate(_GREEK.split())},
    **{chr(0x391 + k): name for k, name in enumerate(_CAPITALS.split())},
    **{"≥": "ge", "≤": "le", "≠": "ne", "≈": "approx", "±": "pm", "∞": "infty", "·": "cdot"},
    **{"→": "rightarrow", "←": "leftarrow", "÷": "div", "√": "surd", "∑": "Sigma", "∆": "Delta"},
    **{"\N{MULTIPLICATION SIGN}": "times", "\N{MINUS SIGN}": "-", "µ": "mu"},
}
_SPELLINGS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
    **{c: r"\ensuremath{" + "\\" * (len(name) > 1) + name + "}" for c, name in _MATHS.items()},
    **{"ß": r"{\ss}", "æ": r"{\ae}", "Æ": r"{\AE}", "œ": r"{\oe}", "Œ": r"{\OE}", "ø": r"{\o}"},
    **{"Ø": r"{\O}", "ł": r"{\l}", "Ł": r"{\L}", "€": r"\texteuro{}", "£": r"\pounds{}"},
    **{"°": r"\ensuremath{^\circ}", "²": r"\ensuremath{^2}", "³": r"\ensuremath{^3}"},
    **{"\N{EN DASH}": "--", "\N{EM DASH}": "---", "\N{RIGHT SINGLE QUOTATION MARK}": "'"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def escape(value: object) -> str:
    r"""Spell text. A character that LaTeX's own fonts lack is given by its code.

    >>> print(escape("β ≥ 5% Zoë 日"))
    \ensuremath{\beta} \ensuremath{\ge} 5\% Zo\"{e} {[}U+65E5]
    """
    return "".join(map(_character, unicodedata.normalize("NFC", one_line(value))))


def _character(character: str) -> str:
    if character in _SPELLINGS or character.isascii():
        return _SPELLINGS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFKD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    if letter.isalnum() and letter.isascii() and not marks:  # such as a subscript
        return letter
    return f"{{[}}U+{ord(character):04X}]"
