"""Blocks that a run starts from."""

from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.evaluation import cannot_overflow, new_stack
from xcsgp.conditions.tree.grammar import new_grammar
from xcsgp.conditions.tree.text import to_tree
from xcsgp.errors import ConditionError, SettingsError
from xcsgp.language import parse
from xcsgp.language.vocabulary import Vocabulary
from xcsgp.settings import Settings


def given_blocks(settings: Settings, vocabulary: Vocabulary) -> list[genome.Tree]:
    """Turn the setting `blocks` into trees, and refuse one that these trees cannot hold."""
    magnitudes = new_grammar(settings, vocabulary.numbers, 0).magnitudes
    trees = []
    for text in settings.blocks:
        try:
            tree = to_tree(parse(text), vocabulary, settings.max_nodes)
            if not settings.division and genome.DIVIDE in tree["symbol"]:
                raise ConditionError("it divides, which needs division = true")
            if not cannot_overflow(tree, magnitudes, new_stack(settings.max_nodes).bounds):
                raise ConditionError("its arithmetic could pass 64 bits on this domain")
        except ConditionError as error:
            raise SettingsError(f"the block '{text}' cannot be used: {error}") from None
        trees.append(tree)
    return trees
