"""What a domain is built from. `__init__.pyi` lists the public names, which are imported on their first use.

No module here may share its name with one of them, since importing that module would take the name over.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
