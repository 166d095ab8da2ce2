"""What a policy does beyond its matrix: the effect of each part, the reviews, the pages, and rules to try."""
