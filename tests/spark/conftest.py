import pytest

from tests.spark.session import local_spark


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    session = local_spark(tmp_path_factory.mktemp("spark"))
    yield session
    session.stop()
