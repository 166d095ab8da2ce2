"""Dialogs. None blocks: each reports through signals."""
