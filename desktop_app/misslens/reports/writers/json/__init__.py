"""The evaluation as JSON. `report` puts the sections together."""
