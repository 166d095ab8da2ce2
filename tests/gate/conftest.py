from tests.cli.conftest import data, project, run, user_folder

__all__ = ["data", "project", "run", "user_folder"]
