"""Rules from a table: reading it, learning from it, and the model that results."""
