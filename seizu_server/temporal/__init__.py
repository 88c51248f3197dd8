"""Turns and steps on Temporal. Only ids and durations pass through it."""
