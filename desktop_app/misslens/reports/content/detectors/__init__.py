"""Several detectors in words and tables."""
