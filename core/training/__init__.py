"""Training, export and the promotion gate."""
