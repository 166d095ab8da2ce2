from dataclasses import replace

from misslens.project.records import Evidence
from misslens.project.store import Project
from misslens.settings.settings import Settings
from tests.project.scenes import note


def test_the_writer_holds_what_a_later_reader_finds(tmp_path):
    project = Project.create(tmp_path / "data.misslens", None, Settings())
    evidence = Evidence("first", {"amount": "0a1b"}, "score")
    project.append([replace(note(text), evidence=evidence) for text in ("plain", "für", "half \ud83d")])
    reviews = list(project.journal.by_uid.values())
    assert [review.note for review in reviews] == ["plain", "für", "half ?"]
    assert [review.evidence for review in reviews] == [evidence] * 3
    assert reviews == list(Project(project.path).journal.by_uid.values())
