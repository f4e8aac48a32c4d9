"""Decide which blocks are correct, and which are building blocks."""
