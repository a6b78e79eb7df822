"""python-attrs/attrs e048efcb395443608d184a149c0adbca166cb833"""

import sys

sys.path.insert(0, "src")
import attr


def unchanged(cls, fields):
    yield from fields


@attr.s(field_transformer=unchanged)
class Box:
    size = attr.ib()


names = [field.name for field in attr.fields(Box)]
assert names == ["size"], names
