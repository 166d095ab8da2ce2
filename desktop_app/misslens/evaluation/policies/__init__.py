"""What the parts of a policy do to each row's score."""
