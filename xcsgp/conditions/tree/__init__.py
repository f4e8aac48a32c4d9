"""Typed GP trees as conditions.

Lanzi et al. (2007) do not give their operators, so these are ours. A tree is typed: comparisons of
numbers, joined by `AND`, `OR` and `NOT`. Numbers are inputs, constants and `+ - *`, with `/` if
`division` is on, and with what `functions` lists. Only identical trees merge, and there is no
subsumption.

- growing: A condition is `AND` or `OR` with probability 0.4, else `NOT` with 0.1, else one of the
  six comparisons. A number is an operator with probability 0.4, else an input with 0.6, else a
  constant. At most 15 nodes grow at once.
- constants: Half come from the range of a random input, and half from 0..9, or less if no range is
  that wide. A real input's range gives short decimals, in at most 200 steps. The setting
  `constants` replaces both.
- covering: Trees are grown until one matches the point.
- crossover: A random subtree is swapped with one of the same type in the other tree. After five
  pairs that do not fit, the trees stay as they are.
- mutation: The subtree under each node is regrown with probability mu.

No operator makes a tree of more than `max_nodes` nodes, or one with a value that could pass 2^62
anywhere in the domain. So trees never overflow, and on very wide ranges they cannot multiply.
"""
