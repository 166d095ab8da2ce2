"""The report's account of incidents: the missed ones, and where the false alarms fall."""
