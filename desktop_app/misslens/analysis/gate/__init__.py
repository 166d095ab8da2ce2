"""Requirements: which figures can have one, and what becomes of them."""
