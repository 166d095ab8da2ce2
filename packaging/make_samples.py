"""Write the synthetic samples and their index into resources/samples, or into the folder named.

Each sample is drawn from a fixed seed, so changing the order of the draws changes the shipped files.
"""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

from samples import markers, messages, payments, rare_events, search, telemetry
from samples.common import Row

DEFAULT_FOLDER = Path(__file__).resolve().parents[1] / "resources" / "samples"
INDEX = [sample.INDEX_ENTRY for sample in (rare_events, payments, messages, telemetry, markers, search)]


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def write_samples(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _write_csv(folder / "rare-events.csv", rare_events.COLUMNS, rare_events.draw_rare_events(Random(1)))
    _write_csv(folder / "card-payments.csv", payments.Payment._fields, payments.draw_card_payments(Random(2)))
    _write_csv(folder / "card-payments-2.csv", payments.Payment._fields, payments.draw_next_card_payments(Random(5)))
    _write_csv(folder / "telemetry.csv", telemetry.COLUMNS, telemetry.draw_telemetry(Random(3)))
    _write_csv(folder / "telemetry-incidents.csv", telemetry.INCIDENT_LOG_COLUMNS, telemetry.build_incident_log())
    _write_csv(folder / "scam-messages.csv", messages.Message._fields, messages.draw_messages(Random(4)))
    _write_csv(folder / "blood-markers.csv", markers.COLUMNS, markers.draw_patients(Random(6), markers.FIRST_COHORT))
    _write_csv(folder / "blood-markers-2.csv", markers.COLUMNS, markers.draw_patients(Random(7), markers.SECOND_COHORT))
    search.write_search_sample(folder, Random(7))
    index_text = json.dumps(INDEX, indent=2) + "\n"
    (folder / "index.json").write_text(index_text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_FOLDER)
