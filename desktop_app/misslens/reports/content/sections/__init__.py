"""The report, section by section. `outline` puts them in order."""
