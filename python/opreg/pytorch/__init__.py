"""The torch.compile backend "opreg". PyTorch finds it by itself; this module is for its reports.

compiled = torch.compile(model, backend="opreg", options={"device": "opencl", "strict": True})
"""

from ._backend import backend
from ._constants import refresh
from ._report import FallbackError, FallbackWarning, Placement, Report, reports

__all__ = ["FallbackError", "FallbackWarning", "Placement", "Report", "backend", "refresh", "reports"]
