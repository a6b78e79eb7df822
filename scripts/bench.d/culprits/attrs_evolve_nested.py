"""python-attrs/attrs fe6eb3120013833d1927374eb5e826b72815a775"""

import sys

sys.path.insert(0, "src")
import attr


@attr.s
class Box:
    content = attr.ib()


content = attr.evolve(Box(Box(1)), content=Box(2)).content
assert content == Box(2), content
