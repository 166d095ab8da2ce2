"""The promises of a recall floor and of a precision floor. A trial fails when a promise is made and is false."""

from misslens.evaluation.thresholds.guarantee import guarantee_precision, guarantee_recall
from tests.uncertainty.coverage import Trial


def check(population, generator):
    """Each floor is a little more than the truth at the scene's threshold, where a false promise comes easiest."""
    sweep = population.draw(generator).sweep()
    trials = {}
    for name, guarantee_of, share_at in [
        ("recall promise", guarantee_recall, _recall),
        ("precision promise", guarantee_precision, _precision),
    ]:
        floor = min(1.001 * share_at(population, population.threshold), 0.99)
        cutoff = guarantee_of(sweep, floor).cutoff
        trials[name] = Trial(holds=cutoff is None or share_at(population, cutoff) >= floor)
    return trials


def _recall(population, threshold):
    counts = population.counts(threshold)
    return counts.tp / counts.positives


def _precision(population, threshold):
    counts = population.counts(threshold)
    return counts.tp / counts.alerts
