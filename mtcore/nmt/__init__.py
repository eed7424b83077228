"""Training and running translation systems and language models. No Django, and the only torch.

Importing the package loads nothing, so the site can use `settings`, `folder`, `progress`,
`data.corpus` and `data.cleaning` without the `mt` extra.
"""

import os
from importlib.util import find_spec

from evalsite.common.errors import InputError

# torch's idle threads spin for milliseconds by default. Beside a web server or another job they
# then wait for each other's time slices, and run many times slower than one thread would.
os.environ.setdefault("GOMP_SPINCOUNT", "5000")
# oneDNN compiles a kernel for each shape of batch, and by default forgets it before it recurs.
# Each takes up to half a megabyte.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")

_INSTALL = "Install it with: pip install '.[mt]' in Evalsite's source folder."


def missing_extra(*also: str) -> str:
    """What to tell the user if the libraries are not installed, or else nothing."""
    needed = ("torch", "sentencepiece", "safetensors", *also)
    absent = ", ".join(name for name in needed if find_spec(name) is None)
    return f"This needs the mt extra. Not installed: {absent}. {_INSTALL}" if absent else ""


def require_extra(*also: str) -> None:
    if message := missing_extra(*also):
        raise InputError(message)
