"""The rules after East's first discard. Each function takes the table and gives it changed."""
