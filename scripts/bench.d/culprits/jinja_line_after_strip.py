"""pallets/jinja 7d00a40465c89bee141ab5a3db545a20e7d30509"""

import sys

sys.path[:0] = [".", "src"]
from jinja2 import Environment

tokens = Environment().lex("first\n\n{%- if third %}{% endif %}")
lines = [line for line, _, text in tokens if text == "third"]
assert lines == [3], lines
