"""For each family of statistical functions: its coefficients, and values to test it with."""
