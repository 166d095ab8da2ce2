"""Random streams with incidents, and what a person stepping through the rows would find in them."""

from dataclasses import dataclass

import numpy as np

from tests.evaluation.building import dataset, evaluate, log


@dataclass
class Stream:
    source: str
    seconds: list
    score: list
    label: list
    host: list
    ids: list
    spans: list
    deadline: int | None
    lead: int
    window: int | None
    strict: bool
    lower: bool

    def dataset(self, **more):
        roles = {"seconds": self.seconds, "entity": self.host if any(self.host) else None} | more
        if self.source == "id":
            roles["incident"] = self.ids
        if self.source == "log":
            roles["log"] = log([span[:2] for span in self.spans], [span[2] for span in self.spans])
        return dataset(self.label, self.score, **roles)

    def options(self):
        lengths = {"deadline": self.deadline, "lead": self.lead, "quiet_window": self.window}
        options = {name: f"{length}s" for name, length in lengths.items() if length is not None}
        options |= {"strict": self.strict, "lower_is_positive": self.lower}
        return options | {"incident_runs": self.source == "runs", "unit": "incidents"}

    def evaluation(self, **options):
        return evaluate(self.dataset(), **self.options() | options)

    def flags(self, row, threshold):
        if threshold is None:
            return False
        score, threshold = (-self.score[row], -threshold) if self.lower else (self.score[row], threshold)
        return score > threshold if self.strict else score >= threshold

    def _bodies(self):
        """Onset, host (None for all) and rows of each incident."""
        rows = sorted(range(len(self.score)), key=self.seconds.__getitem__)
        if self.source == "log":
            return [
                (
                    start,
                    host or None,
                    [r for r in rows if start <= self.seconds[r] <= end and host in ("", self.host[r])],
                )
                for start, end, host in self.spans
            ]
        bodies = []
        if self.source == "id":
            real = {self.ids[row] for row in rows if self.label[row] == 1} - {""}
            bodies += [[row for row in rows if self.ids[row] == name] for name in sorted(real)]
            bodies += [[row] for row in rows if self.label[row] == 1 and not self.ids[row]]
        else:
            for host in sorted(set(self.host)):
                bodies.append([])
                for row in (row for row in rows if self.host[row] == host):
                    if self.label[row] == 1:
                        bodies[-1].append(row)
                    elif self.label[row] == 0:
                        bodies.append([])
        return [(self.seconds[body[0]], self.host[body[0]], body) for body in bodies if body]

    def incidents(self):
        """Onset and rows, lead rows included."""
        rows = range(len(self.score))
        return [
            (
                onset,
                body
                + [r for r in rows if onset - self.lead <= self.seconds[r] < onset and host in (None, self.host[r])],
            )
            for onset, host, body in self._bodies()
        ]

    def replay(self, threshold):
        """The matrix by incident, and the ascending delays of the incidents that are detected."""
        incidents, delays, units = self.incidents(), [], {}
        for onset, rows in incidents:
            alerts = [self.seconds[row] - onset for row in rows if self.flags(row, threshold)]
            delays += [min(alerts)] if alerts else []
        inside = {row for _, rows in incidents for row in rows}
        for row, score in enumerate(self.score):
            if row not in inside and not np.isnan(score) and (self.source == "log" or self.label[row] == 0):
                unit = (self.host[row], self.seconds[row] // self.window) if self.window else row
                units[unit] = units.get(unit, False) or self.flags(row, threshold)
        tp = sum(self.deadline is None or delay <= self.deadline for delay in delays)
        fp = sum(units.values())
        return (tp, fp, len(incidents) - tp, len(units) - fp), sorted(delays)


def random_stream(seed, size=40):
    """Unsorted and repeated times, unscored and unlabelled rows, and incidents that overlap or have no rows."""
    generator = np.random.default_rng(seed)

    def some(values, size=None, p=None):
        return np.array(values, object)[generator.choice(len(values), size, p=p)]

    hosts = some([("",), ("a", "b", "c"), ("a", "b")])
    label = list(some([1, 0, -1], size, [0.3, 0.6, 0.1]))
    starts = generator.integers(-10, 110, 5)
    return Stream(
        source=("id", "runs", "log")[seed % 3],
        seconds=generator.integers(0, 100, size).tolist(),
        score=list(some([*np.arange(9) / 8, np.nan, np.inf, -np.inf], size)),
        label=label,
        host=list(some(hosts, size)),
        ids=[some(["", "x", "y", "z"]) if value == 1 else some(["", "x", "w"], p=[0.8, 0.1, 0.1]) for value in label],
        spans=[
            (s, s + some([0, 5, 20, 10**6], p=[0.2, 0.4, 0.35, 0.05]), some([*hosts, "", hosts[0] and "gone"]))
            for s in starts
        ],
        deadline=some([None, 0, 4, 15]),
        lead=some([0, 0, 6]),
        window=some([None, 10]),
        strict=some([False, True]),
        lower=some([False, True]),
    )
