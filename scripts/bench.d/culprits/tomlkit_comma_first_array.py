"""python-poetry/tomlkit 1a3085c0ac4dbacf1632ba07df6fcbbeaf5911d9"""

import sys

sys.path.insert(0, ".")
import tomlkit

document = tomlkit.parse("ports = [\n    80 # plain\n   ,443\n  ]\n")
document["ports"].append(8080)
ports = tomlkit.parse(document.as_string())["ports"]
assert ports == [80, 443, 8080], ports
