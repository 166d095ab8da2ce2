"""The columns, files and search runs of the detectors that are compared with the main one."""
