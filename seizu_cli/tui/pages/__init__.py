"""Whole screens besides the conversation and its evidence."""
