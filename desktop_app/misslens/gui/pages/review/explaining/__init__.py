"""What explains the errors: their causes and patterns."""
