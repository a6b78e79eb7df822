"""python-poetry/tomlkit ad7dfe0c96b509f0508cdd8469a33dca3797a7d3"""

import sys

sys.path.insert(0, ".")
import tomlkit

text = str(tomlkit.parse("ports = [\n  80,\n  # secure\n  443,\n]\n")["ports"])
assert text == "[80, 443]", text
