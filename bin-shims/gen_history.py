#!/usr/bin/env python3
"""Becomes the `gen-history` executable beside this file."""

# The public `signal` module imports `enum`, which slows every start.
import _signal  # type: ignore[import-not-found]
import os
import sys

here: str = os.path.dirname(os.path.realpath(__file__))
tool: str = os.path.join(here, "gen-history")
for ignored in (_signal.SIGPIPE, _signal.SIGXFSZ):
    _signal.signal(ignored, _signal.SIG_DFL)
try:
    os.execv(tool, [tool, "--force", "--dir", here, *sys.argv[1:]])
except OSError as error:
    _signal.signal(_signal.SIGPIPE, _signal.SIG_IGN)
    message = f"error: cannot run {tool}: {error.strerror}; rerun scripts/install\n"
    os.write(2, os.fsencode(message))
finally:
    os._exit(128)
