"""Reading an address, and keeping its password out of sight. Nothing here connects."""

from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from psycopg.conninfo import conninfo_to_dict

from misslens.core.addresses import is_address, parse_login
from misslens.core.errors import InputError
from misslens.project.error_log import log_unexpected_error

WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=8)


@given(WORDS, WORDS, WORDS, st.integers(1, 65535))
def test_an_address_reads_as_libpq_reads_it(user, password, database, port):
    parts = [quote(word, safe="") for word in (user, password, database)]
    url = "postgresql://{}:{}@[::1]:{port}/{}?sslmode=require".format(*parts, port=port)
    login = parse_login(url)
    address = login.address
    read = {"user": address.user, "dbname": address.database, "host": address.host, "sslmode": address.sslmode}
    assert conninfo_to_dict(url) == {**read, "port": str(address.port), "password": login.password}
    assert vars(parse_login(str(address)).address) == vars(address)
    assert "password" not in conninfo_to_dict(str(address))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hun@ter2@127.0.0.1:1/db",
        "postgres://127.0.0.1:1/db?user=me&password=hun%40ter2",
        " postgresql+psycopg://me:hun%40ter2@127.0.0.1:1/db\n",
    ],
)
def test_a_password_is_kept_apart(url):
    login = parse_login(url)
    assert login.password == "hun@ter2"
    assert str(login.address) == "postgresql://me@127.0.0.1:1/db"
    assert "ter2" not in repr(login)


@pytest.mark.parametrize(
    "rest",
    [
        "me:hunter2@127.0.0.1:1/db?host=127.0.0.2",
        "me:hunter2@127.0.0.1:1/db?hostaddr=127.0.0.2",
        "me:hunter2@127.0.0.1:1/db?service=other",
        "me:hunter2@127.0.0.1:1/db?options=-cdefault_transaction_read_only%3Doff",
        "me:hunter2@127.0.0.1:1/db?sslkey=key",
        "me:hunter2@127.0.0.1:1/db?passfile=file",
        "me:hunter2@127.0.0.1:1/db?sslmode=hunter2",
        "me:hunter2@127.0.0.1:1,127.0.0.2:1/db",
        "me:hunter2@%2Ffolder/db",
        "me:hunter2@/db",
        "me:hunter2@127.0.0.1:99999/db",
        "me:a/hunter2@127.0.0.1:1/db",
        "me:hunter2%00@127.0.0.1:1/db",
        "127.0.0.1:1/db?password=a@hunter2",
        "127.0.0.1:1/db?password=a&hunter2",
    ],
)
def test_an_address_that_could_lead_elsewhere_is_refused_unquoted(rest):
    with pytest.raises(InputError) as refusal:
        parse_login(f"postgresql://{rest}")
    assert "hunter2" not in str(refusal.value)


def test_addresses_without_a_password_are_quoted_whole():
    text = "postgresql://me@[::1]:1/a, postgresql://127.0.0.1:1/b and postgresql://me@127.0.0.1:1/c"
    assert InputError(text).cause == text


def test_files_are_not_taken_for_addresses():
    assert not any(map(is_address, ["C://logs/a.csv", "postgresql.csv", "logs/host=a/password=b", "a:b@c.csv"]))


@pytest.mark.parametrize(
    "quoted", ["postgresql://me:hun ter2@h/db", "/a/postgres:/me:x/@ter2@h", "mysql://h/db?a=b&password=hunter2"]
)
def test_no_error_or_log_quotes_a_password(quoted, tmp_path, monkeypatch):
    monkeypatch.setattr("misslens.project.error_log.user_log_path", lambda *_, **__: tmp_path)
    error = InputError(f"{quoted} does not exist.", f"Check {quoted}.")
    message = log_unexpected_error(OSError(quoted))
    for text in (str(error), error.cause, error.remedy, message, (tmp_path / "errors.log").read_text()):
        assert "ter2" not in text
        assert "***" in text
