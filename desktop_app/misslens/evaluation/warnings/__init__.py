"""The caveats that go with a result. `result_warnings` gathers and ranks them."""
