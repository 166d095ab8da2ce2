"""Search runs, their judgements, and the texts of their queries and documents."""
