"""Makes Python run the user's code as it is on disk.

A .pyc is trusted when the source has the same size and the same second of mtime, so after a quick edit it runs old
code, and neither `-B` nor hash-based checking prevents that.
"""

import os
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import CodeType

from lanes.versions.observer import site_folders

STANDARD_LIBRARY = os.path.dirname(os.__file__)


def compile_from_source(on_compile: Callable[[str, bytes], None] = lambda path, source: None) -> None:
    """From now on, ignore bytecode for all that is not installed, and tell `on_compile` the bytes that will run."""
    installed = tuple(folder + os.sep for folder in (STANDARD_LIBRARY, *site_folders(sys.path)))
    usual = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        path = os.path.abspath(self.get_filename(fullname))
        if path.startswith(installed):
            return usual(self, fullname)
        source = self.get_data(path)
        on_compile(path, source)
        return compile(source, path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
