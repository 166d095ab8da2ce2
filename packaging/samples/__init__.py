"""The synthetic samples, a module for each. `packaging/make_samples.py` writes them."""
