"""From pixels to the table, and back."""
