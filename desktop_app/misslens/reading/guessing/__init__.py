"""Guessing which column has which role, and asking when the data leaves a doubt."""
