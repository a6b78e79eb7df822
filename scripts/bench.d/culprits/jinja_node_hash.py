"""pallets/jinja 60293416db69782fd048a7820667afa4ae7c423b"""

import sys

sys.path.insert(0, "src")
from jinja2 import Environment

hash(Environment().parse("Dear {{ name }}"))
