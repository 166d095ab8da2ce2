from tests.reports.conftest import user_folder

__all__ = ["user_folder"]
