"""The points that blocks are evaluated on, and what is right there."""
