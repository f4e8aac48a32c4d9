"""Rules from a table: learning from it, and the model that results."""
