"""Trains the nets for face-up tiles and dice, on real photographs and on scenes staged from them."""
