"""`python -m sortwell` is the `sortwell` command."""

from .cli import main

main(prog_name="sortwell")
