"""The error that stands for a mistake of the user's."""


class UserError(ValueError):
    """A file or setting that cannot be used.

    The message names the cause and, where there is one, the remedy. The command line prints it and exits 2, and the
    window shows it; any other exception is a fault of vic3d's.
    """
