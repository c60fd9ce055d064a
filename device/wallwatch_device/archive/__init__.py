"""One file that holds an event. It opens with no server, and an empty hall can load it."""
