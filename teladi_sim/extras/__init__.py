"""What only one bundled game has. No layer imports these: `registry` finds them."""

import lazy_loader

DEFAULT_RULESET = "teladi-gain"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
