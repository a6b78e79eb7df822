"""python-poetry/tomlkit 903c2e95193a01d2b6abe64e5a768000cd04f619"""

import sys

sys.path.insert(0, ".")
import tomlkit

text = tomlkit.dumps({"hosts": [{"limits": {"memory": 4}}]})
assert "[[hosts]]" in text, repr(text)
