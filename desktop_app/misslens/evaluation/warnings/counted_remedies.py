"""Other remedies, where an engine only counted some cases and the usual one would be refused."""

from dataclasses import replace

from misslens.core.result_warning import ResultWarning, WarningKind

_REMEDIES = {
    "labels-only-for-alerts": "Filter the table until it is fetched in full, and audit a sample on the Labels page.",
    "tuned-on-same-data": "Hold some out, with --held-out-from or --split.",
}


def with_remedy_for_counted_rows(warning: ResultWarning) -> ResultWarning:
    if warning.code not in _REMEDIES:
        return warning
    return replace(warning, own_kind=WarningKind(warning.headline, _REMEDIES[warning.code]))
