"""python-attrs/attrs aefdb117facde35327d4dbd64564197a5a15277b"""

import sys

sys.path.insert(0, "src")
import attr


@attr.s(hash=True)
class Box:
    size = attr.ib(eq=abs)


left, right = Box(4), Box(-4)
assert left != right or hash(left) == hash(right), f"{left} equals {right}, but its hash differs"
