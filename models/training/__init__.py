"""Simulators and training scripts. Not part of the wheel."""
