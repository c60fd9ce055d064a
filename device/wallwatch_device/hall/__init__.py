"""The hall, which joins many tables over MQTT."""
