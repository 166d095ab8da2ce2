"""A small synthetic search run, with its judgements."""

import numpy as np
import pandas as pd

NEVER_RETRIEVED = 150


def document_text(number):
    return f'"Passage {number}, which has a stray quote, <b>markup</b> and an é'


def write_search(folder):
    """Writes run.txt and qrels.txt. Returns the run, with the grade -1 for what was not judged."""
    generator = np.random.default_rng(0)
    run = pd.DataFrame(
        {
            "query": np.repeat(range(3), 40),
            "document": np.concatenate([generator.permutation(100)[:40] for _ in range(3)]),
            "score": generator.integers(0, 12, 120) / 4,
            "grade": generator.integers(-1, 3, 120),
        }
    )
    run_lines = [f"{line.query} Q0 {line.document} 0 {line.score} run\n" for line in run.itertuples()]
    judgements = [f"{line.query} 0 {line.document} {line.grade}\n" for line in run.itertuples() if line.grade >= 0]
    judgements += [f"{query} 0 {NEVER_RETRIEVED} 1\n" for query in range(3)]
    (folder / "run.txt").write_text("".join(run_lines))
    (folder / "qrels.txt").write_text("".join(judgements))
    return run
