"""Maps of the observations in two dimensions. Each method is a module here."""

from clustory.analysis.maps.mapping import Layout, MapInputs, make_map

__all__ = ["Layout", "MapInputs", "make_map"]
