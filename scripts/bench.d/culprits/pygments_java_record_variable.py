"""pygments/pygments 25429f79528e9f7df67fa29c2ebbd914705a90ee"""

import sys

sys.path.insert(0, ".")
from pygments.lexers import get_lexer_by_name
from pygments.token import Error

tokens = get_lexer_by_name("java").get_tokens("class Log { void add() { int record = 1; } }")
errors = [text for kind, text in tokens if kind is Error]
assert not errors, errors
