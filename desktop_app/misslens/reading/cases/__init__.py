"""From an opened table to its cases: their labels, scores and incidents."""
