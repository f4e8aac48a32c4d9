"""Follow blocks and parts of one's own choice through a folder of runs."""
