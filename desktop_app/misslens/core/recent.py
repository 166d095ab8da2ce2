"""A small memory of answers, for those that every frame of a drag asks for again."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Answer = TypeVar("Answer")

_MOST_ANSWERS = 64


class RecentAnswers:
    """Kept by the object that they are about, which `lru_cache` would keep alive, rows and all."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}

    def to(self, question: Hashable, work_out: Callable[[], Answer]) -> Answer:
        # Starting afresh, unlike taking answers out, cannot disturb another thread.
        answers = self._answers
        if question not in answers:
            answers[question] = work_out()
        if len(answers) >= _MOST_ANSWERS:
            self._answers = {}
        answer: Answer = answers[question]
        return answer
