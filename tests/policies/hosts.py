"""Two hosts with a row every five minutes for a day, whose pages can be counted on paper.

At 0.5, web is flagged at 01:00 and 01:05 (false), at 01:30 (its first incident), and from 12:00 to 12:15 (its second).
db is flagged at 01:10 (false) and at 06:00 (its incident).
"""

import pandas as pd

FLAGGED = {"web": ["01:00", "01:05", "01:30", "12:00", "12:05", "12:10", "12:15"], "db": ["01:10", "06:00"]}
INCIDENTS = [("early", "web", "01:30", "01:50"), ("noon", "web", "12:00", "13:00"), ("disk", "db", "06:00", "06:30")]
DAY = "2025-03-01"


def rows(column="machine"):
    times = pd.date_range(DAY, periods=288, freq="5min")
    frame = pd.DataFrame([(host, time) for time in times for host in FLAGGED], columns=[column, "time"])
    clock = frame["time"].dt.strftime("%H:%M")
    frame["score"] = [0.9 if time in FLAGGED[host] else 0.1 for host, time in zip(frame[column], clock, strict=True)]
    frame["label"] = 0
    for _, host, start, end in INCIDENTS:
        frame.loc[(frame[column] == host) & clock.between(start, end), "label"] = 1
    return frame


def write(folder):
    """Returns the file of scores, and the options that read it with its log."""
    rows().drop(columns="label").to_csv(folder / "hosts.csv", index=False)
    log = [(name, host, f"{DAY} {start}", f"{DAY} {end}") for name, host, start, end in INCIDENTS]
    pd.DataFrame(log, columns=["name", "machine", "start", "end"]).to_csv(folder / "log.csv", index=False)
    options = {"score": "score", "time": "time", "entity": "machine", "unit": "incidents", "threshold": 0.5}
    return folder / "hosts.csv", options | {"incidents": str(folder / "log.csv")}
