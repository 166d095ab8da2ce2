"""Where the icon, fonts, report template and samples are."""

from pathlib import Path


def resource(name: str) -> Path:
    """The checkout's copy wins, because an editable install holds a stale one."""
    package = Path(__file__).resolve().parent
    if package.parent.name == "desktop_app":
        return package.parents[1] / "resources" / name
    return package / "_resources" / name
