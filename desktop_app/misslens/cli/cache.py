"""The cache command."""

from misslens.analysis.cache import folder
from misslens.cli.terminal import say


def run_cache(action: str | None) -> int:
    if action == "clear":
        folder.clear()
    elif action is not None:
        folder.turn(on=action == "on")
    say(f"{folder.describe()}\nFolder: {folder.cache_folder()}")
    return 0
