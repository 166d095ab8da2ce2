"""Keeps on disk what a project's large file gave, so that opening it again parses and sorts nothing."""
