"""python-attrs/attrs 106c33c205fd06aed175d138ac01d5832522232e"""

import sys

sys.path.insert(0, "src")
import attr

seen = []


@attr.s(slots=True)
class Recorder:
    def __setattr__(self, name, value):
        seen.append(name)


Recorder().size = 4
assert seen == ["size"], seen
