"""Trains the nets that find walls and count their stacks, on rendered and real stills."""
