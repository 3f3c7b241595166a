"""The errors that a user can mend. Each message says where, what and what to do next."""


class TabscribeError(Exception):
    """Bad input or usage. The command prints the message and exits with status 2."""


class DataError(TabscribeError):
    """A file, a table or a text cannot be used."""


class ModelError(TabscribeError):
    """A model folder is missing, damaged or in the way."""


class SettingsError(TabscribeError):
    """An option or a setting has no meaning, or a value that it cannot take."""
