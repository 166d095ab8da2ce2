"""Finding rules in one half of the cases, and judging them in the other."""
