"""Condition representations, behind the interface in `interface.py`."""
