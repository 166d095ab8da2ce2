"""The pictures of the manual: one module for each part of it. `packaging/screenshots.py` runs them."""
