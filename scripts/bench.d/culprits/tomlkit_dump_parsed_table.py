"""python-poetry/tomlkit db5611292d2663e547c31ee67a449090174a69ee"""

import sys

sys.path.insert(0, ".")
import tomlkit

text = tomlkit.dumps(tomlkit.parse("[tool.lint.rules]\nwidth = 1\n")["tool"])
assert "[lint.rules]" in text, repr(text)
