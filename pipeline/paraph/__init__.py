"""paraph verifies the handwritten signatures in archives of cheque images. `docs/api.md` describes these names."""

import lazy_loader

# The stub beside this file lists the names. Each is imported at its first use, so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
