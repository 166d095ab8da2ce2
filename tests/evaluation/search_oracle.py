"""Synthetic search runs, and their figures worked out document by document as trec_eval defines them."""

import math

import numpy as np


def draw_judgements(generator, queries=6):
    """By query, each judged document's grade. The last query has nothing relevant."""
    judgements = {}
    for query in range(queries):
        documents = generator.permutation(30)[:15]
        grades = generator.choice([-1, 0, 0, 1, 1, 2, 3], 15) if query < queries - 1 else np.zeros(15, int)
        judgements[f"q{query}"] = {f"d{name}": int(grade) for name, grade in zip(documents, grades, strict=True)}
    return judgements


def draw_run(generator, queries):
    """By query, each retrieved document's score. Many tie."""
    return {
        query: {f"d{name}": float(generator.integers(0, 8)) for name in generator.permutation(30)[:12]}
        for query in queries
    }


def write_run(path, run):
    lines = [f"{query} Q0 {name} 0 {score} run\n" for query, scores in run.items() for name, score in scores.items()]
    path.write_text("".join(lines))
    return path


def write_judgements(path, judgements):
    lines = [f"{query} 0 {name} {grade}\n" for query, grades in judgements.items() for name, grade in grades.items()]
    path.write_text("".join(lines))
    return path


def ranking(scores):
    return sorted(scores, key=lambda name: (scores[name], name), reverse=True)


def discounted(gains):
    return sum(max(gain, 0) / math.log2(rank + 1) for rank, gain in enumerate(gains, start=1))


def relevant_in_top(scores, grades, top, least=1):
    return {name for name in ranking(scores)[:top] if grades.get(name, -9) >= least}


def figures_of_query(scores, grades, top, least=1):
    ranked = ranking(scores)
    relevant = sum(grade >= least for grade in grades.values())
    hits = [rank for rank, name in enumerate(ranked, start=1) if grades.get(name, -9) >= least]
    ideal = discounted(sorted(grades.values(), reverse=True)[:top])
    found = len(relevant_in_top(scores, grades, top, least))
    return {
        "ndcg_at_top": discounted([grades.get(name, 0) for name in ranked[:top]]) / ideal if ideal else 0,
        "reciprocal_rank": 1 / hits[0] if hits else 0,
        "average_precision": sum(place / rank for place, rank in enumerate(hits, start=1)) / max(relevant, 1),
        "precision_at_top": found / top,
        "recall_at_top": found / max(relevant, 1),
    }
