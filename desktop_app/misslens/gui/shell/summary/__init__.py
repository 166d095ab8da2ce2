"""The matrix, the metrics and the cost, which stay beside every page."""
