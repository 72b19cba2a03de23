#!/usr/bin/env python
"""The `planted` command: starts the package's program without importing the package."""

import os
import signal
import sys
from importlib.machinery import PathFinder

package = PathFinder.find_spec("planted")
if package is None or package.origin is None:
    sys.exit(f"planted: the package is not installed for {sys.executable}")
signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # The program would inherit Python's ignoring it.
os.execv(package.origin.removesuffix("__init__.py") + "planted", sys.argv)
