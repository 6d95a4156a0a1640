"""Errors that a user can act on."""


class InputError(Exception):
    """Bad input or usage. The message is one line that names the file and the cause."""
