"""Evidence in, events out: one search over the acts that the engine allows. It sees no pixel."""
