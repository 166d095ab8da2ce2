"""What helps the analyst to choose: the roles at import, the score and its direction, and conditions."""
