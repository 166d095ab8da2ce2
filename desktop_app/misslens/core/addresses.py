"""Where a database's table is. Only a `Login` holds a password, and nothing stores or prints one."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from misslens.core.errors import InputError

EXAMPLE = "postgresql://user@host:5432/database"
_SCHEMES = ("postgresql", "postgres")
_USUAL_PORT = 5432
_HIGHEST_PORT = 65535
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_QUERY_KEYS = ("user", "password", "sslmode")
"""Others could lead to another host, or name a file to read."""

_LIKE_AN_ADDRESS = re.compile(r"\s*[a-z][\w+.:-]+://|.*\spassword\s*=", re.IGNORECASE)
# A later @ would leave it open which part is the host, and so where the password is sent.
_ADDRESS = re.compile(
    r"(?:(?P<credentials>[^/?]*)@)?"
    r"(?P<host>[A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])"
    r"(?::(?P<port>[0-9]{1,5}))?"
    r"(?:/(?P<database>[^/?@]*))?"
    r"(?:\?(?P<query>[^@]*))?"
)


@dataclass(frozen=True)
class Address:
    """A database. Two people who log in to it in different ways have the same address."""

    host: str
    port: int
    database: str
    user: str = field(default="", compare=False)
    sslmode: str = field(default="", compare=False)

    def __str__(self) -> str:
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        query = f"?sslmode={self.sslmode}" if self.sslmode else ""
        return f"postgresql://{user}{self.server}/{quote(self.database, safe='')}{query}"

    @property
    def server(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _USUAL_PORT else f"{host}:{self.port}"


@dataclass(frozen=True)
class Login:
    """An address that the analyst has named or confirmed. There is no connecting without one."""

    address: Address
    password: str = field(default="", repr=False)
    """If it is empty, PGPASSWORD or the user's password file serves."""


@dataclass(frozen=True)
class DatabaseTable:
    """What a project stores to find a table or a view again."""

    address: Address
    schema: str
    name: str

    def __str__(self) -> str:
        return f"{self.full_name} at {self.address}"

    @property
    def full_name(self) -> str:
        """As --table takes it."""
        return f"{_as_in_sql(self.schema)}.{_as_in_sql(self.name)}"

    @property
    def short_name(self) -> str:
        return self.name if self.schema == "public" else f"{self.schema}.{self.name}"


def _as_in_sql(name: str) -> str:
    if re.fullmatch("[a-z_][a-z0-9_]*", name):
        return name
    return '"' + name.replace('"', '""') + '"'


def is_address(data: object) -> bool:
    """Also if it is one that cannot be used: taken for a file's name, it would be printed with its password."""
    return isinstance(data, str) and _LIKE_AN_ADDRESS.match(data) is not None


def parse_login(text: str) -> Login:
    """No error quotes the text, since any part of a faulty address may be the password."""
    scheme, _, rest = text.strip().partition("://")
    # SQLAlchemy's addresses name a driver, as in postgresql+psycopg.
    if scheme.lower().partition("+")[0] not in _SCHEMES:
        raise InputError(
            f"MissLens opens files on this computer, and PostgreSQL addresses such as {EXAMPLE}.",
            "For another engine, give its Ibis table or Spark DataFrame in Python, or export a file.",
        )
    parts = _ADDRESS.fullmatch(rest)
    if parts is None or not 0 < int(parts["port"] or _USUAL_PORT) <= _HIGHEST_PORT:
        raise InputError(
            f"The address must name one host, as in {EXAMPLE}.",
            "Within a name or a password, write @ as %40, / as %2F and ? as %3F.",
        )
    user, _, password = (parts["credentials"] or "").partition(":")
    values = {"user": user, "password": password, "database": parts["database"] or "", **_query_in(parts["query"])}
    values = {key: unquote(value) for key, value in values.items()}
    if any("\0" in value for value in values.values()):
        raise InputError("The address holds a NUL character.", "Take it out.")
    address = Address(
        host=parts["host"].strip("[]").lower(),
        port=int(parts["port"] or _USUAL_PORT),
        database=values["database"],
        user=values["user"],
        sslmode=values.get("sslmode", ""),
    )
    return Login(address, values["password"])


def _query_in(query: str | None) -> dict[str, str]:
    values = {}
    for pair in filter(None, (query or "").split("&")):
        key, _, value = pair.partition("=")
        if key not in _QUERY_KEYS:
            raise InputError(
                "After its ?, an address may give only user, password and sslmode.",
                "Name certificates in the environment, as with PGSSLROOTCERT.",
            )
        if key == "sslmode" and value not in _SSL_MODES:
            raise InputError(f"The address's sslmode must be one of {', '.join(_SSL_MODES)}.")
        values[key] = value
    return values
