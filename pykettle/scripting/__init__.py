"""Users' JavaScript, Java and formulas."""
