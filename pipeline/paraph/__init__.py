"""paraph verifies the handwritten signatures in archives of cheque images."""

import lazy_loader

# The stub beside this file lists the names. Each is imported at first use, so commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
