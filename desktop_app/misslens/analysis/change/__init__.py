"""Reads an earlier run, and lines it up with the present one."""
