"""The report speaks of pages only once alert rules are in force or asked about."""

import pytest

from misslens.reports.writers.text_report import render_text
from tests.reports.scenes import INCIDENTS, open_report


@pytest.mark.parametrize("options", [{}, {"cooldown": "4h"}, {"try_alert_rules": True}])
def test_incidents_alone_bring_no_section_on_pages(data, options):
    with open_report(data, **INCIDENTS, **options) as report:
        assert ("PAGES AND ALERT RULES" in render_text(report)) == bool(options)
