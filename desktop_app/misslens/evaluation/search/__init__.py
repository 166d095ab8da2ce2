"""Search runs against each other, query by query."""
