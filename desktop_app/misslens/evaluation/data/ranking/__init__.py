"""Cases sorted by score, with the running totals that answer for any cutoff."""
