"""The rows behind an answer, and the ways to look into them."""
