"""Remakes docs/images: `python packaging/screenshots.py [NAME]`, with the test extra installed.

Each module in `pictures/` makes the pictures of one part of the manual, from synthetic data, in its function
`capture(camera)`. It gets a new window and empty user's folders. NAME picks a module; without one, all are run.
"""

import argparse
import importlib
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODULES = [module.name for module in pkgutil.iter_modules([str(ROOT / "packaging" / "pictures")])]


def capture(name: str, scratch_folder: Path) -> None:
    """Imports Qt, MissLens and the tests only once the module path and the user's folders are set."""
    sys.path.insert(0, str(ROOT))
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    for kind in ("DATA", "CONFIG", "STATE", "CACHE"):
        os.environ[f"XDG_{kind}_HOME"] = str(scratch_folder / kind.lower())

    from camera import Camera
    from PySide6.QtWidgets import QApplication

    application = QApplication([])
    camera = Camera(ROOT / "docs" / "images", scratch_folder)
    importlib.import_module(f"pictures.{name}").capture(camera)
    camera.analyst.close()
    application.quit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", choices=MODULES)
    chosen = parser.parse_args().name
    if chosen:
        with tempfile.TemporaryDirectory() as scratch_folder:
            capture(chosen, Path(scratch_folder))
        return
    # A process for each, so that no theme, preference or review passes from one module to the next.
    for name in MODULES:
        subprocess.run([sys.executable, __file__, name], check=True)


if __name__ == "__main__":
    main()
