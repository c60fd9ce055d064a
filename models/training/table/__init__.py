"""The table simulator, and the nets that learn from it: `scene`, `strip` and `upper`."""
