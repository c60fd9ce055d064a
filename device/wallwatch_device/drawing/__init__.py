"""The one drawing of the table, for every page and for the report."""
