"""What a table and a hall both serve: pairing, the guards, the routes for deals, and the pages."""
