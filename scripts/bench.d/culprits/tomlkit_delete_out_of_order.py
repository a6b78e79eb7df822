"""python-poetry/tomlkit e6e5d3803ba2942c5e19e3c083d289009c27338c"""

import sys

sys.path.insert(0, ".")
import tomlkit

document = tomlkit.parse("[tool.lint.rules]\n[tool.lint]\nwidth = 1\n[project]\n[tool.test]\n")
del document["tool"]["lint"]
names = list(document["tool"])
assert names == ["test"], names
