"""`python -m opreg` is the opreg command."""

from ._command import main

main()
