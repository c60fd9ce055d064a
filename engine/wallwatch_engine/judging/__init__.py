"""Judging one reading of one deal. Each step of the deal has a module; `judge` routes events to them."""
