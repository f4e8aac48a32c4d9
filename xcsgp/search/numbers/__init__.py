"""What the search adds when its rules end in formulas, and are judged by their errors."""
