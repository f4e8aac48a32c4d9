"""Find a pattern in a program or a comparison. `_` stands for any subexpression."""

from bbanalysis.programs.trees import Node
from xcsgp.language.syntax import MIRRORED

ANY = "_"
_UNORDERED = "+", "*", "=", "!=", "min", "max"


def occurs(pattern: Node, tree: Node) -> bool:
    """Sums and products match in any order, and the outermost may have more operands.

    >>> from bbanalysis.programs.trees import Reader
    >>> read = Reader().read
    >>> [occurs(read("X0*sin(_)"), read(t)) for t in ("1 + sin(X1 - 2)*(X2*X0)", "sin(X0*X1)")]
    [True, False]
    """
    return any(_matches(pattern, node, is_outermost=True) for node in tree.walk())


def _matches(pattern: Node, node: Node, is_outermost: bool = False) -> bool:
    if not pattern.operands:
        return pattern.head == ANY or (pattern.head == node.head and not node.operands)
    if pattern.head == "^" == node.head and all(map(_matches, pattern.operands, node.operands)):
        return True
    (head, wanted), (other, operands) = _flat(pattern), _flat(node)
    if head != other:
        return False
    if head not in _UNORDERED:
        return len(wanted) == len(operands) and all(map(_matches, wanted, operands))
    fixed = [each for each in wanted if each.head != ANY]
    spare = len(operands) - len(wanted)
    may_be_longer = is_outermost or len(fixed) < len(wanted)
    return (spare == 0 or (spare > 0 and may_be_longer)) and _each_has_its_own(fixed, operands)


def _each_has_its_own(patterns: list[Node], nodes: list[Node]) -> bool:
    import networkx as nx

    pairs = [
        (place, ~other)
        for place, pattern in enumerate(patterns)
        for other, node in enumerate(nodes)
        if _matches(pattern, node)
    ]
    if len(matched := {place for place, _ in pairs}) < len(patterns):
        return False
    return len(patterns) < 2 or len(nx.bipartite.maximum_matching(nx.Graph(pairs), matched)) == (
        2 * len(patterns)
    )


def _flat(node: Node) -> tuple[str, list[Node]]:
    """List all the operands of a sum or a product, and write each comparison one way."""
    head, operands = node.head, list(node.operands)
    if head in ("<", "<=") and operands:
        return MIRRORED[head], operands[::-1]
    if head == "-" and len(operands) == 2:
        head, operands = "+", [operands[0], Node("-", (operands[1],))]
    elif head == "^" and operands[1].head in range(2, 9) and ANY not in operands[0].inputs:
        head, operands = "*", [operands[0]] * int(operands[1].head)
    if head in ("+", "*"):
        flat = map(_flat, operands)
        lists = [own if h == head else [n] for n, (h, own) in zip(operands, flat, strict=True)]
        operands = [each for own in lists for each in own]
    return "/" if head == "pdiv" else head, operands
