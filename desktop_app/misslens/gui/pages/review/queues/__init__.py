"""The cases to review: listing them, narrowing them, and their table."""
