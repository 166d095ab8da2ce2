"""The synthetic search sample: a help centre's articles, 50 queries, their judgements and three runs.

The keyword run knows error codes but few synonyms. The semantic run knows synonyms, and takes one code for another.
The hybrid run is the keyword run where the query has a code, and the semantic run elsewhere.
"""

from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

INDEX_ENTRY = {
    "title": "Help-centre search",
    "about": "Two synthetic runs on 50 queries: the new one is ahead, yet fails one kind of query.",
    "file": "keyword.run",
    "options": {
        "qrels": "help-qrels.txt",
        "top": 10,
        "compare_file": ["semantic.run"],
        "texts": ["help-articles.tsv", "help-queries.tsv"],
        "positive_means": "An article that answers the query",
        "label_source": "Synthetic: the device and the fault that each article was written for",
        "labels_independent": "yes",
    },
}

DEPTH = 20
DEVICES = ("printer", "router", "camera", "tablet", "speaker", "scanner", "projector", "thermostat", "watch", "laptop")


class Fault(NamedTuple):
    """What goes wrong, in the help centre's words and in a customer's."""

    official: str
    asked: str
    remedy: str


ERROR_CODE = Fault("shows error {code}", "error {code}", "Reset it")
FAULTS = (
    Fault("does not power on", "is dead", "Hold the power button for ten seconds"),
    Fault("loses its wireless connection", "keeps dropping wifi", "Move it nearer, then join the network again"),
    Fault("overheats", "gets too hot", "Clear the vents and let it cool"),
    Fault("fails to install firmware", "update is stuck", "Restart it, then install from a memory stick"),
    ERROR_CODE,
)
GRADE_BY_KIND = {"Guide": 2, "Checklist": 2, "Video": 1, "Forum": 1}


class Topic(NamedTuple):
    """One fault of one device. It has one query, and an article of each kind."""

    device: str
    fault: Fault

    def worded(self, phrase: str) -> str:
        code = f"E{17 + 7 * DEVICES.index(self.device)}"
        return f"{self.device} {phrase.format(code=code)}"


class Article(NamedTuple):
    """A document of the collection."""

    id: str
    topic: Topic
    kind: str

    @property
    def text(self) -> str:
        return f"{self.kind}: the {self.topic.worded(self.topic.fault.official)}. {self.topic.fault.remedy}."

    def grade(self, topic: Topic) -> int:
        return GRADE_BY_KIND[self.kind] if topic == self.topic else 0


class Pull(NamedTuple):
    """What an article's score gains by sharing the query's device, its fault, and both."""

    device: float
    fault: float
    both: float


KEYWORD_ON_WORDS = Pull(device=2.0, fault=0.3, both=0.0)
KEYWORD_ON_CODES = Pull(device=1.5, fault=1.0, both=2.5)
SEMANTIC_ON_WORDS = Pull(device=1.4, fault=1.4, both=0.8)
SEMANTIC_ON_CODES = Pull(device=0.8, fault=2.6, both=0.0)

Ranking = list[tuple[float, Article]]


def _draw_ranking(random: Random, topic: Topic, articles: list[Article], pull: Pull) -> Ranking:
    scored = []
    for article in articles:
        score = random.gauss(5, 0.8)
        score += pull.device * (article.topic.device == topic.device)
        score += pull.fault * (article.topic.fault == topic.fault)
        score += pull.both * (article.topic == topic)
        scored.append((score, article))
    return sorted(scored, reverse=True)[:DEPTH]


def _draw_rankings(random: Random, topic: Topic, articles: list[Article]) -> dict[str, Ranking]:
    has_code = topic.fault == ERROR_CODE
    keyword = _draw_ranking(random, topic, articles, KEYWORD_ON_CODES if has_code else KEYWORD_ON_WORDS)
    semantic = _draw_ranking(random, topic, articles, SEMANTIC_ON_CODES if has_code else SEMANTIC_ON_WORDS)
    return {"keyword": keyword, "semantic": semantic, "hybrid": keyword if has_code else semantic}


def _judgement_lines(query: str, topic: Topic, articles: list[Article], rankings: dict[str, Ranking]) -> list[str]:
    """Every relevant article is judged, and so is the top half of each run."""
    pool = {article for ranking in rankings.values() for _score, article in ranking[: DEPTH // 2]}
    judged = [article for article in articles if article in pool or article.grade(topic)]
    return [f"{query} 0 {article.id} {article.grade(topic)}" for article in judged]


def write_search_sample(folder: Path, random: Random) -> None:
    topics = [Topic(device, fault) for device, fault in product(DEVICES, FAULTS)]
    random.shuffle(topics)
    subjects = list(product(topics, GRADE_BY_KIND))
    random.shuffle(subjects)
    articles = [Article(f"A{number}", topic, kind) for number, (topic, kind) in enumerate(subjects, start=100)]

    lines_by_file = {"help-articles.tsv": [f"{article.id}\t{article.text}" for article in articles]}
    for number, topic in enumerate(topics, start=1):
        query = f"q{number:02}"
        rankings = _draw_rankings(random, topic, articles)
        lines_by_file.setdefault("help-queries.tsv", []).append(f"{query}\t{topic.worded(topic.fault.asked)}")
        lines_by_file.setdefault("help-qrels.txt", []).extend(_judgement_lines(query, topic, articles, rankings))
        for run, ranking in rankings.items():
            for rank, (score, article) in enumerate(ranking, start=1):
                lines_by_file.setdefault(f"{run}.run", []).append(f"{query} Q0 {article.id} {rank} {score:.4f} {run}")
    for name, lines in lines_by_file.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
