"""The table simulator, and the two nets that learn from it: `scene` and `strip`."""
