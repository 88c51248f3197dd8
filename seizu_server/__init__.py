"""`seizu serve` and `seizu worker`: the core behind HTTP, and on Temporal."""
