"""Read other tools' populations."""
