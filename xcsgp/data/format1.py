"""Format 1 recorded less about a column. This fills in how its release read every one."""

from typing import Any

from xcsgp.data.cells import folded, text_of


def upgraded_column(column: dict[str, Any], source: dict[str, Any]) -> dict[str, Any]:
    if "missing_marks" in column:
        return column
    if column.get("missing") is not None:
        mark = source.get("decimal", ".")
        symbols = " $%'£¥€" + ".,".replace(mark, "")
        return column | {"decimal": mark, "symbols": symbols, "percent": None}
    yes_no, from_a_file = column.get("kind") == "yes/no", "named" not in source
    spellings = {}
    words = [word for word in column.get("categories", ()) if isinstance(word, str)]
    for word in sorted(words, key=lambda word: text_of(word) == word):
        if (from_a_file and len(word) > 1) or text_of(word) != word:
            spellings[folded(text_of(word))] = word
        if text_of(word) != word:  # its accents may have told it from another
            spellings[word] = word
        if yes_no and word and len({each.lower() for each in words}) == len(words):
            spellings |= {folded(each): word for each in (word.lower(), word.upper())}
    return column | {"missing_marks": [""], "missing": "", "spellings": spellings}


def upgraded_source(source: dict[str, Any]) -> dict[str, Any]:
    return {"has_header": source.get("named", True)} | source
