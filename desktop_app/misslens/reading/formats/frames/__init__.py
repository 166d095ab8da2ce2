"""Tables that are already in memory: pandas, polars and Arrow."""
