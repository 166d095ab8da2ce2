"""MissLens's own phrases, in the words of a paper on diagnostic accuracy."""

from misslens.reports.content.words.wording import reworded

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


def in_clinical_words(phrase: str) -> str:
    return reworded(phrase, r"\w+", _TERMS)
