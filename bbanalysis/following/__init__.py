"""Follow a block or a part that the user chooses: its frequency, and its ancestors."""
