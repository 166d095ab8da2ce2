"""The memory of recent answers."""

from misslens.core.recent import RecentAnswers


def test_an_answer_is_worked_out_once_until_many_others_have_followed():
    recent = RecentAnswers()
    assert recent.to("baseline", lambda: 1) == 1
    assert recent.to("baseline", lambda: 2) == 1
    assert [recent.to(number, lambda number=number: -number) for number in range(200)] == list(range(0, -200, -1))
    assert recent.to("baseline", lambda: 3) == 3
