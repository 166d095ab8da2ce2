"""The report as a PDF, with its charts."""
