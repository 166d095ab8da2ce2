"""What a policy changes, where that needs the data's columns or the reviews."""
