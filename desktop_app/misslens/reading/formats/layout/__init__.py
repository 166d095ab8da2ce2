"""Telling the cases in a text file or a sheet from its titles, header, units and totals."""
