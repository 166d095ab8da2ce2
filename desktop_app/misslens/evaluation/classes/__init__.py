"""Several classes: which class is predicted for which."""
