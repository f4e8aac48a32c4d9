"""Find the few polynomials that between them give a function's values, wherever each holds."""
