"""How many more cases would settle a difference that chance could explain."""

_MOST_TIMES_AS_MANY = 100
"""Beyond this, the estimate of the difference is too rough to plan on."""


def what_would_settle(more: int | None, cases: float, noun: str) -> str:
    """Such as "about 12,000 more cases would settle it". Empty when no number would. `noun` is in the plural."""
    if not more:
        return ""
    if more > _MOST_TIMES_AS_MANY * cases:
        return f"so small a gap would take over {_MOST_TIMES_AS_MANY} times as many {noun}"
    if more == 1:
        return "one more might settle it"
    return f"about {round(more, 2 - len(str(more))):,} more {noun} would settle it"
