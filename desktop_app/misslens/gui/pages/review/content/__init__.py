"""The case itself: its texts, pictures, signal or ranked list."""
