"""The cards that say what changed since the earlier run."""
