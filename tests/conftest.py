from hypothesis import HealthCheck, settings

# The same examples on every run and machine, so that a failure can be repeated and a slow machine causes none.
settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")
