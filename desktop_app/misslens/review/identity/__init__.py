"""How a review finds its case again in other data: keys, and the evidence that a case is the same."""
