"""python-poetry/tomlkit bd31dbd8e2762c88af534ac72cb5c48644d3b4af"""

import sys

sys.path.insert(0, ".")
import tomlkit

text = tomlkit.dumps(tomlkit.parse("[tool.lint.rules]\nwidth = 1\n")["tool"])
assert "[lint.rules]" in text, repr(text)
