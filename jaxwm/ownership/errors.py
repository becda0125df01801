"""Refusals that a front door may want to tell apart."""

from jaxwm.errors import JaxwmError


class HomeError(JaxwmError):
    """The key file, the registry or a recorded scheme is missing, damaged or out of reach."""


class AlreadyMarkedError(JaxwmError):
    """The text to mark already verifies."""


class TooShortError(JaxwmError):
    """The marked text would not verify."""
