"""The hall, which joins many tables over MQTT, and in `link` a table's side of it."""
