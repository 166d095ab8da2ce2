"""MissLens's own phrases, in the words of a paper on diagnostic accuracy."""

import re

_TERMS = {
    "recall": "sensitivity",
    "precision": "PPV",
    "threshold": "cut-off",
    "alert": "positive result",
    "alerts": "positive results",
    "raise": "give",
    "catch": "detect",
    "flag": "be positive in",
    "flags": "is positive in",
    # To a clinician, the cases are those who have the disease.
    "cases": "records",
}
_TERM_OR_QUOTATION = re.compile(r"“[^”]*”|\w+")


def in_clinical_words(phrase: str) -> str:
    """What is in quotation marks is the user's, and stays."""
    return _TERM_OR_QUOTATION.sub(lambda match: _TERMS.get(match[0], match[0]), phrase)
