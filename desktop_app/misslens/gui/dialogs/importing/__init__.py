"""The dialogs that bring data in: a file, a database's table, or a project's next run."""
