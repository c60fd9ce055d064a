"""The rules from the shuffle to East's first discard. Each function takes the table and gives it changed."""
