"""What is said of a policy: its parts, what they change, its reviews and its pages."""
