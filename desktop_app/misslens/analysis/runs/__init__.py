"""The runs of a project: adding the next one, repeating one, and the results of them all."""
