"""Reports: panels of saved Cypher, the spaces that hold them, and what they show when run."""
