"""The one exception that users are meant to see."""


class JaxwmError(Exception):
    """Bad input or a refused request. The message names the cause; front doors print it alone."""
