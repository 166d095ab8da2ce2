"""What is said of two draws from one population, between which nothing has changed."""

from misslens.reports.content.change.verdict import change_verdict
from tests.uncertainty.coverage import Trial
from tests.uncertainty.two_runs import Run, change_between


def check(population, generator):
    options = {"threshold": population.threshold}
    if generator.random() < 0.5:
        options |= population.cost_options
    change = change_between(*(Run(population.draw(generator), generator, **options) for _ in range(2)))
    verdict = change_verdict(change).text
    findings = {
        "reason": "because" in verdict or "Recall " in verdict,
        "cause": "For “" in verdict,
        "place": bool(change.places),
        "shift": any(shift.is_notable for shift in change.earlier.score_shifts.values()),
    }
    findings["finding of any kind"] = any(findings.values())
    return {f"no false {name}": Trial(not is_found) for name, is_found in findings.items()}
