"""Fits the numbers that weigh evidence. It is not shipped, and needs the `train` extra."""
