"""How each ATen operation becomes operations of opreg."""

from . import convolution, elementwise, layers, movement, reduction, views
from .table import LOWERINGS, VIEWS

__all__ = ["LOWERINGS", "VIEWS", "convolution", "elementwise", "layers", "movement", "reduction", "views"]
