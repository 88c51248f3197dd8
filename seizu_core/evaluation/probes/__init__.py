"""Measures the router, the planner, budgets and whole settings, under one cap on spending."""
