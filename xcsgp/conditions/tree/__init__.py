"""Typed GP trees as conditions."""
