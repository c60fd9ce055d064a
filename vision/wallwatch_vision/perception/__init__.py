"""Turns pixels into evidence. It knows no rule, and decides nothing."""
