"""The one error that users' files and options can cause."""


class UnusableInput(Exception):
    """A file or setting cannot be used. The message is one line that names the cause, but not the file."""
