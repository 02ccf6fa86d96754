"""Every operation, as a function: opreg.ops.softmax, and opreg.ops.acme.swish for a plugin's acme.swish."""

# The functions have names such as sum and all, so the code that finds them is elsewhere.
from ._namespace import fill as _fill

_fill(globals())
