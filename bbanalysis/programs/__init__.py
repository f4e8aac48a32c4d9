"""The programs of genetic programming: their text, their values, and their terms."""
