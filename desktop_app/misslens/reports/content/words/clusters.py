"""What is said of the rows that count together."""

from misslens.core.formatting import format_count, quoted
from misslens.evaluation.splits.split import Split


def describe_clusters(split: Split) -> str | None:
    """Such as "412 clusters, by “customer”". None when each row stands alone."""
    clusters = split.clusters
    if clusters is None:
        return None
    bases = ["incident"] if clusters.has_incidents else []
    if clusters.column is not None:
        bases.append(quoted(clusters.column))
    elif clusters.period is not None:
        entity = split.dataset.entity
        bases.append(clusters.period if entity is None else f"{quoted(entity.name)} and {clusters.period}")
    elif clusters.has_incidents:
        bases.append("row")
    return f"{format_count(split.cluster_count, 'cluster')}, by {', else by '.join(bases)}"
