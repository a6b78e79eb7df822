"""pallets/jinja 609bcb08312a844e88ff3239a0810c1ad36460d3"""

import sys

sys.path.insert(0, "src")
from jinja2 import Environment

text = Environment().from_string("{{ 1 in nowhere }}").render()
assert text == "False", text
