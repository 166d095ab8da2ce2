"""The evaluation as plain tables and chart descriptions, and as text, JSON, CSV and PDF."""
