"""python-attrs/attrs 33b61316f8fd97d78374818e5ecc21068cf69ae3"""

import sys

sys.path.insert(0, "src")
import attr


@attr.s
class Box:
    size = attr.ib()


@attr.s
class Crate(Box):
    pass


equal = attr.fields(Box).size == attr.fields(Crate).size
assert equal, f"the field and its inherited copy are equal: {equal}"
