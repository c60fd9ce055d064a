"""Trains the stacks net's twin for video: `python -m training.walls.dealing PHOTOS WORK`."""

from training.walls.fitting import train_on_stills
from training.walls.stacks import StacksNet, examples, losses

if __name__ == "__main__":
    train_on_stills("dealing", StacksNet(), examples, losses, batch=24, dealing=0.42, ends=0.33)
