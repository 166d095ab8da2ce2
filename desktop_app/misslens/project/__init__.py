"""The SQLite project: settings, and an append-only journal of reviews and events."""
