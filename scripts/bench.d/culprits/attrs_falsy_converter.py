"""python-attrs/attrs f5683b852b1e7ec1f26aabbb55aad332de79066d"""

import sys

sys.path.insert(0, "src")
import attr


class Doubler:
    def __bool__(self):
        return False

    def __call__(self, number):
        return 2 * number


@attr.s
class Box:
    size = attr.ib(converter=Doubler())


size = Box(4).size
assert size == 8, size
