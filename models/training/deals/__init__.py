"""Acts deals that the engine draws, and films them."""
