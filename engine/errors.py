"""Errors that a user can act on."""


class StorageError(OSError):
    """The case file could not be read or written, as on a full disk. It is as it was before."""


class InputError(Exception):
    """Bad input or usage. The message is one line that names the file and the cause."""

    def __reduce__(self) -> tuple:
        """So that it comes back from a worker whole, even if a subclass takes other arguments."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class WorkerError(OSError):
    """The processes or the cluster that ran a step failed. The message is one line, and says what to do."""


class NotInstalled(InputError):
    """This machine lacks a program or a library. On a cluster, the message gains the worker's address."""
