"""Keeps passwords out of messages, which may quote an address that was typed in the wrong place."""

import re

# As a path, an address has lost one of its two slashes.
_BEFORE_HOST = re.compile(r"((?:\w\w://|postgres[\w+]*:[/\\])[^\s:/\[]*:)(?!\d+/[^@\s]*(?:\s|$)).*@")
_IN_QUERY = re.compile(r"([?&]password=).*?(?=[.,:]?(?:\s|$))")


def without_passwords(text: str) -> str:
    return _IN_QUERY.sub(r"\1***", _BEFORE_HOST.sub(r"\1***@", text))
