"""Rules written as text, Python, SQL, LaTeX and sympy."""
