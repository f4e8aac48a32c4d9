"""The user's own Python: importing it, following what it uses, and pointing at its lines.

How a user's component gets into the engine:

- a name or an object becomes a setting: `settings/components.py`; `own_code/importing.py` alone
  imports a user's module
- what the code uses is followed, for its digest and to send it to workers: `own_code/reach.py`
- copies of its functions become kernels of a type that is named after the digest:
  `engine/components.py`, `jit/variants.py`
- the engine calls them, a classifier at a time, and checks the results: `engine/adapters.py`
- an error is repeated as plain Python, to find the user's line: `experiments/faults.py`
"""
