"""The benchmark's tables of the plain run, the window, policies and comparisons."""

import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks import files
from tests.benchmarks.measuring import EVALUATE_COMMAND, measure_process, measure_until_shown, play_scene, print_row

PEER_COMMAND = [sys.executable, str(Path(__file__).with_name("peers.py"))]
PEERS_BY_SUFFIX = {
    "csv": ["pandas_and_scikit_learn", "polars_and_rapidstats"],
    "parquet": ["polars_and_rapidstats"],
}
POLICY_ROLE_OPTIONS = ["--time", "time", "--entity", "source", "--cost-fn-column", "amount", "--cost-fp", "12"]
POLICY_OPTIONS = {
    "no policy": [],
    "two rules": ["--also-flag", "country=country-7 and amount>100", "--never-flag", "amount<5.5"],
    "bands and a capacity": ["--auto-threshold", "0.9", "--cost-review", "3", "--review-capacity", "500/day"],
    "a hold and a cool-down": ["--hold", "1m", "--cooldown", "4h"],
}
UNCERTAINTY_OPTIONS = {
    "independent rows": [],
    "least cost, cross-validated": ["--choose", "cost", "--current", "0.5"],
    "50 clusters": ["--cluster", "country"],
    "a cluster for each customer": ["--cluster", "customer"],
    "the same, with 20 slices": ["--cluster", "customer", "--slice", "source"],
}
SMALL_FILE_ROWS = 10_000


class Shape(NamedTuple):
    """An awkward kind of file, its size as a share of the usual rows, and the options it is evaluated with."""

    name: str
    scale: float = 1
    options: tuple[str, ...] = ()


SHAPES = [
    Shape("half"),
    Shape("tied"),
    Shape("weighted", options=("--weight", "weight", "--cost-fn-column", "amount", "--cost-fp-column", "amount")),
    Shape("wide", scale=0.1),
    Shape("wordy", scale=0.05),
]


def command_line(benchmark):
    for suffix, peers in PEERS_BY_SUFFIX.items():
        path = benchmark.score_file(suffix=suffix)
        peer_commands = [[*PEER_COMMAND, peer, path] for peer in peers]
        misslens, *peer_measurements = benchmark.measure_commands([*EVALUATE_COMMAND, path], *peer_commands)
        print_row(f"evaluate, {suffix}", misslens)
        for peer, measurement in zip(peers, peer_measurements, strict=True):
            ratio = misslens.seconds / measurement.seconds
            print_row(f"{peer}, {suffix}", f"{measurement}; MissLens takes {ratio:.2f}x")


def shapes(benchmark):
    for shape in SHAPES:
        small_file = benchmark.score_file(shape.name, scale=shape.scale * 0.1)
        full_file = benchmark.score_file(shape.name, scale=shape.scale)
        small, full = benchmark.measure_commands(
            [*EVALUATE_COMMAND, small_file, *shape.options],
            [*EVALUATE_COMMAND, full_file, *shape.options],
        )
        ratio = full.seconds / small.seconds
        rows = benchmark.scaled_rows(shape.scale)
        print_row(f"{shape.name}, {rows:,} rows", f"{full}; {ratio:.1f}x a tenth of the rows")


def tenfold(benchmark):
    usual_file = benchmark.score_file(suffix="parquet")
    large_file = benchmark.score_file(suffix="parquet", scale=10)
    usual, large = benchmark.measure_commands([*EVALUATE_COMMAND, usual_file], [*EVALUATE_COMMAND, large_file])
    ratio = large.seconds / usual.seconds
    print_row(f"{benchmark.scaled_rows(10):,} rows of Parquet", f"{large}; {ratio:.1f}x")


def start(benchmark):
    window, bare_plot = benchmark.measure_commands(
        [*PEER_COMMAND, "empty_window"], [*PEER_COMMAND, "one_plot"], measure=measure_until_shown
    )
    ratio = window.seconds / bare_plot.seconds
    print_row("empty window", f"{window.seconds:.2f} s; {ratio:.2f}x one bare plot")


def window(benchmark):
    large_figures, small_figures = benchmark.median_figures(
        partial(_play_window_scenes, benchmark, scale=1),
        partial(_play_window_scenes, benchmark, scale=SMALL_FILE_ROWS / benchmark.rows),
    )
    opening_ratio = large_figures["first numbers s"] / large_figures["evaluate s"]
    print_row("first numbers against evaluate", f"{opening_ratio:.2f}x")
    for name, figure in large_figures.items():
        text = f"{figure:.4g}"
        if name.startswith("drag"):
            text += f"; {figure / small_figures[name]:.2f}x that on {SMALL_FILE_ROWS:,} rows"
        print_row(name, text)


def search(benchmark):
    path = benchmark.score_file("features")
    (figures,) = benchmark.median_figures(partial(play_scene, "search", path))
    for name, figure in figures.items():
        print_row(name, f"{figure:.4g}")


def policies(benchmark):
    path = benchmark.score_file("weighted", suffix="parquet")
    plain = [*EVALUATE_COMMAND, path, *POLICY_ROLE_OPTIONS]
    commands = [[*plain, *options] for options in POLICY_OPTIONS.values()]
    for name, measurement in zip(POLICY_OPTIONS, benchmark.measure_commands(*commands), strict=True):
        print_row(f"evaluate, {name}", measurement)
    _policies_in_window(benchmark, "usual")


def policy_variants(benchmark):
    _policies_in_window(benchmark, "sliced")
    _policies_in_window(benchmark, "weighted")


def _policies_in_window(benchmark, variant):
    path = benchmark.score_file("weighted", suffix="parquet")
    (figures,) = benchmark.median_figures(partial(play_scene, "policies", path, variant))
    for name, figure in figures.items():
        print_row(f"{variant}: {name}", f"{figure:.4g}")


def comparing(benchmark):
    path, earlier = (benchmark.score_file(shape, suffix="parquet") for shape in ("rivals", "rescored"))
    plain = [*EVALUATE_COMMAND, path, "--id", "id", "--cost-fn-column", "amount", "--cost-fp", "12"]
    options_by_name = {
        "alone": [],
        "three detectors": ["--compare", "second", "--compare", "third"],
        "against the same cases": ["--against", earlier],
    }
    commands = [[*plain, *options] for options in options_by_name.values()]
    for name, measurement in zip(options_by_name, benchmark.measure_commands(*commands), strict=True):
        print_row(f"evaluate, {name}", measurement)
    (figures,) = benchmark.median_figures(partial(play_scene, "comparing", path, earlier))
    for name, figure in figures.items():
        print_row(name, f"{figure:.4g}")


def clusters(benchmark):
    path = benchmark.score_file("clustered", suffix="parquet")
    plain = [*EVALUATE_COMMAND, path, "--cost-fn-column", "amount", "--cost-fp", "12"]
    commands = [[*plain, *options] for options in UNCERTAINTY_OPTIONS.values()]
    for name, measurement in zip(UNCERTAINTY_OPTIONS, benchmark.measure_commands(*commands), strict=True):
        print_row(f"evaluate, {name}", measurement)
    (figures,) = benchmark.median_figures(partial(play_scene, "clusters", path))
    for name, figure in figures.items():
        print_row(name, f"{figure:.4g}")


def leaks(benchmark):
    path = benchmark.score_file(scale=0.05)
    (figures,) = benchmark.median_figures(partial(play_scene, "leaks", path))
    for name, figure in figures.items():
        print_row(f"opening and closing 20 times: {name}", f"{figure:.0f}")


def _play_window_scenes(benchmark, scale):
    path = benchmark.score_file(scale=scale)
    incident_log = files.ensure_incident_log(benchmark.folder, benchmark.scaled_rows(scale))
    figures = {"evaluate s": measure_process([*EVALUATE_COMMAND, path]).seconds}
    figures |= play_scene("usual", path)
    figures |= play_scene("incidents", path, incident_log)
    figures |= play_scene("queries", path)
    return figures
