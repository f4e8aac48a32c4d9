"""What the verdicts say of a run: containment, coverage and mistakes."""
