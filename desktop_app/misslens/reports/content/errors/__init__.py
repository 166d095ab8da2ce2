"""What explains the errors: their causes, their patterns, and how one case differs."""
