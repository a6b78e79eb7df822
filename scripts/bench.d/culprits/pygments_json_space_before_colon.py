"""pygments/pygments b4f05832abfefc37f75e341e44e5650c6391aa18"""

import sys

sys.path.insert(0, ".")
from pygments.lexers import get_lexer_by_name
from pygments.token import Error

tokens = get_lexer_by_name("json").get_tokens('{"size" : 4}')
errors = [text for kind, text in tokens if kind is Error]
assert not errors, errors
