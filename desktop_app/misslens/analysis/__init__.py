"""Opens files or a project and evaluates them: the one door for the window, the command line and the API."""
