"""Errors that a user can act on."""


class StorageError(OSError):
    """The case file could not be read or written, as on a full disk. It is as it was before."""


class InputError(Exception):
    """Bad input or usage. The message is one line that names the file and the cause."""


class WorkerError(OSError):
    """The processes or the cluster that ran a step failed. The message is one line, and says what to do."""
