"""The routes that only a table has."""
