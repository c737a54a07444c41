"""Find out what works in Guiñote by playing millions of games.

The names in `__all__`, which `__init__.pyi` lists, are the whole public interface.
"""

import lazy_loader as _lazy_loader

from guinote import _old_pickles as _old_pickles  # lets pickles of earlier versions load

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
