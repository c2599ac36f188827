#!python
"""The `mere` on the PATH in a wheel: it runs the command, which lies beside its libraries."""

import os
import signal
import sys
from importlib.util import find_spec

package = find_spec("mere")  # without importing it
assert package and package.origin, "the package mere is not installed"

# Python ignores these, and the command would inherit that
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
os.execv(package.origin.removesuffix("__init__.py") + "command", sys.argv)
