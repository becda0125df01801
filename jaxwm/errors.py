"""The one exception that users are meant to see, and the exit status that it gives."""

ERROR_STATUS = 2


class JaxwmError(Exception):
    """Bad input or a refused request. The message names the cause; front doors print it alone."""
