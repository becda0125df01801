"""`python -m jaxwm`."""

from jaxwm.cli import main

main()
