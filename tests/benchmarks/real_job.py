"""The benchmark's table of the real job on the command line: ids, weekly periods, a slice and each miss's own cost."""

from tests.benchmarks.measuring import EVALUATE_COMMAND, REAL_JOB_OPTIONS, print_row

TARGET_RATIO = 2.2


def command_line(benchmark):
    plain_command = [*EVALUATE_COMMAND, benchmark.score_file()]
    plain, real_job = benchmark.measure_commands(plain_command, [*plain_command, *REAL_JOB_OPTIONS])
    ratio = real_job.seconds / plain.seconds
    print_row("the plain run", plain)
    print_row("the real job", f"{real_job}; {ratio:.2f}x the plain run (target: {TARGET_RATIO}x)")
