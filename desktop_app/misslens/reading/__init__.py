"""From files as people save them to a table, and from its columns to a dataset."""
