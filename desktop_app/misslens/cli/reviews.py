"""The reviews command."""

from argparse import Namespace
from contextlib import closing
from pathlib import Path

from misslens.analysis.analysis import Analysis, analysed, is_project
from misslens.analysis.exchange import from_project, from_sheet
from misslens.analysis.loading import load
from misslens.analysis.queues import KINDS, Selection, kinds_of
from misslens.cli.terminal import say
from misslens.evaluation.audit import best_provable
from misslens.evaluation.numerals import counted, quoted
from misslens.evaluation.refusal import Refusal
from misslens.project.places import user_name
from misslens.project.store import SUFFIX, Project
from misslens.reading.inputs import Inputs
from misslens.reports.dossier import Dossier
from misslens.reports.export import check_targets, export_sheet


def _locate(project: Project, data: Path) -> str:
    with closing(Inputs(data)) as inputs:
        book = Analysis(project.settings, load(inputs, project.settings)).with_project(project).book
        assert book is not None
        project.save(data.resolve(), project.settings)
        return (
            f"{counted(len(book.reviews), 'review')} found their cases in {data.name}; {len(book.unmatched):,} did not."
        )


def _act(analysis: Analysis, arguments: Namespace) -> str:
    book, path, action = analysis.book, arguments.file, arguments.action
    if book is None:
        raise Refusal(f"{arguments.project.name} holds a typed matrix, which has no cases to review.")
    if action in ("import", "merge"):
        arrival = (from_sheet if action == "import" else from_project)(book, path)
        book.write(arrival.records)
        return arrival.summary(book)
    proof = ""
    if action == "audit":
        check_targets(book.loaded.files, [path])
        size, bands, seed = arguments.size, arguments.bands, analysis.settings.seed
        event = book.audit_event(user_name(), analysis.evaluation().threshold, size, bands, seed)
        book.write([event])
        bound = best_provable(sum(event.detail["populations"]), size, bands)
        proof = f" If none is positive, at most {bound:,} misses are hidden, with 95% confidence."
    selection = Selection("audit" if action == "audit" else arguments.queue)
    if selection.kind not in kinds_of(analysis.evaluation()):
        way_out = "Draw one with misslens reviews audit." if selection.kind == "audit" else "Choose another --queue."
        raise Refusal(f"{arguments.project.name} has no queue {quoted(KINDS[selection.kind])}.", way_out)
    written = export_sheet(Dossier.of(analysis, analysis.evaluation()), selection, path)
    return f"Wrote {counted(written, 'case')} to {path}.{proof}"


def run_reviews(arguments: Namespace) -> int:
    if not is_project(arguments.project):
        raise Refusal(f"{arguments.project.name} is not a {SUFFIX} project.", "Make one with --save-project.")
    if arguments.action == "locate":
        say(_locate(Project(arguments.project), arguments.file))
        return 0
    with analysed(arguments.project, {}) as analysis:
        say(_act(analysis, arguments))
    return 0
