"""A policy as SQL, to hand over to a warehouse. MissLens itself never runs it."""
