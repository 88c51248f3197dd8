"""Questions, thinking and answers."""
