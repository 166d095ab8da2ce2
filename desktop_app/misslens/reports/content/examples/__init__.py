"""Example cases, as the Review page shows them."""
