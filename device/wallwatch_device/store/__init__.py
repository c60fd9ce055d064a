"""The record that a table and a hall both keep: deals, what referees add to them, and settings."""
