"""The service over HTTP. Pairing, the guards and the routes for deals know nothing of cameras."""
