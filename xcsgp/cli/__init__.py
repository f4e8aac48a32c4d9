"""The `xcsgp` command. It parses, calls the library and prints."""
