"""Lets `python -m wallwatch_device` stand in for the `wallwatch` command."""

from wallwatch_device.cli import main

if __name__ == "__main__":
    main()
