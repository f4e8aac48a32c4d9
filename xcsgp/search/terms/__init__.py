"""Sums of terms. They are the formulas that rules end in, and the scores of a scorecard."""
