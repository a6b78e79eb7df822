"""python-poetry/tomlkit 7f237d8f5d07d23422571e9daaf411f4a2356855"""

import sys

sys.path.insert(0, ".")
import tomlkit

document = tomlkit.parse("point = { x = 1, y = 2 }\n")
document["point"]["z"] = 3
text = document.as_string()
assert text.count(",") == 2, repr(text)
