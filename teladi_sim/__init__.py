"""Monte Carlo balance analysis for tabletop role-playing rules.

`__init__.pyi` lists the public names. Each is imported on first use, so that `--help` is quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
