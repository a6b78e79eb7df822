"""Textualize/rich 7001a52a356f8e51a3e1cc2ac48192ecb3b46d9d"""

import sys

sys.path.insert(0, ".")
from rich.cells import cell_len

width = cell_len("ab\u200dcd")
assert width == 4, width
