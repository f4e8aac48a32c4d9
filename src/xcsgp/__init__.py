"""XCS with symbolic and ternary conditions."""

__version__ = "0.1.0"
