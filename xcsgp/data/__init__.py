"""The typed table, its one reader and the one CSV writer. docs/architecture.md has the path."""
