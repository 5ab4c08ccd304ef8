"""Archives that are X9.37 cash letters."""
