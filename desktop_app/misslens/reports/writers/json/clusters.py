"""The clusters that intervals and tests allow for."""

from misslens.evaluation.splits.split import Split
from misslens.reports.content.words.clusters import describe_clusters
from misslens.reports.writers.json.values import Json


def clusters_section(split: Split) -> Json:
    if split.clusters is None:
        return {}
    clusters = {"count": split.cluster_count, "column": split.clusters.column, "words": describe_clusters(split)}
    return {"clusters": clusters}
