"""A file for each resource. A route only turns HTTP into a call of the core."""
