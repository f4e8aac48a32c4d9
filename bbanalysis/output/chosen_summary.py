"""What both `plot` and `lineage` print of a block that is not found as it was typed."""

from bbanalysis.following.frequencies import Neighbour
from xcsgp.plain_text import one_line, percent
from xcsgp.rundir import RunInfo


def print_several(condition: str, blocks: list[str]) -> None:
    if blocks:
        print(one_line(f"{condition} is {len(blocks)} blocks; name each of: {'; '.join(blocks)}."))
        print("Only a single block that means the same counts here.")


def print_nearest(nearest: list[Neighbour], info: RunInfo) -> None:
    if nearest:
        is_term = info.may_hold_sums and nearest[0].estimated  # a table's rows are all counted
        shared = "values" if is_term or info.settings.get("arithmetic") else "points"
        print(f"The nearest blocks that did occur, and the share of {shared} in common:")
    for each in nearest:
        print(f"{percent(each.shared, each.estimated):>9}  {one_line(each.block)}")
