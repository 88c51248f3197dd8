"""Scores a model on a suite of questions by the rows that it finds, and probes its settings."""
