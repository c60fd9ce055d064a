"""The table service: one camera, one store, a display for the players and a page for the referee."""
