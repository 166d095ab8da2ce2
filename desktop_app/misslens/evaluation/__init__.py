"""The arithmetic: settings and arrays in, a frozen evaluation out. No files, no clock, no Qt."""
