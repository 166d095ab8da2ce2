"""The Labels page and its cards."""
