"""The synthetic blood markers sample: two cohorts of patients with chest pain. No real marker behaves like these."""

from random import Random

COLUMNS = [
    "Patient no.",
    "Sex",
    "Age",
    "Hours since onset",
    "Marker A (ng/L)",
    "Marker B (µg/L)",
    "Marker C (mg/L)",
    "Diagnosis",
]
INDEX_ENTRY = {
    "title": "Blood markers",
    "about": "Three markers in 420 synthetic patients, a few blanks, and a second cohort to add.",
    "file": "blood-markers.csv",
    "has_next_run": True,
    "options": {
        "id": ["Patient no."],
        "score": "Marker A (ng/L)",
        "label": "Diagnosis",
        "positive": ["infarction"],
        "negative": ["other"],
        "positive_means": "Myocardial infarction, as the final diagnosis",
        "label_source": "Synthetic: the diagnosis that each patient's markers were drawn from",
        "labels_independent": "yes",
    },
}
FIRST_COHORT = range(1001, 1421)
SECOND_COHORT = range(2001, 2381)
PREVALENCE = 0.3
HOURS_UNTIL_A_RISES = 3
BLANK_RATE = 0.012


def draw_patients(random: Random, numbers: range) -> list[list[object]]:
    return [_draw_patient(random, number) for number in numbers]


def _draw_patient(random: Random, number: int) -> list[object]:
    """Marker A is the best, but has hardly risen in those who come early. Marker B rises at once."""
    is_ill = random.random() < PREVALENCE
    sex = random.choice(["female", "male"])
    age = round(random.triangular(35, 92, 65))
    hours = random.choice([1, 2, 2, 3, 4, 5, 6, 8, 10, 12, 18, 24])
    rise_of_a = 2.4 if hours >= HOURS_UNTIL_A_RISES else 0.5
    marker_a = random.lognormvariate(2.0 + is_ill * rise_of_a, 0.65)
    marker_b = random.lognormvariate(1.0 + is_ill * 0.7, 0.55)
    marker_c = random.lognormvariate(1.1 + is_ill * 0.35, 0.8)
    results = [f"{marker_a:.0f}", f"{marker_b:.1f}", f"{marker_c:.1f}", "infarction" if is_ill else "other"]
    return [number, sex, age, hours, *("" if random.random() < BLANK_RATE else result for result in results)]
