"""Tables that stay in their own engine, which counts the rows that are not fetched."""
