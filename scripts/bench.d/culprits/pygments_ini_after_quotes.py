"""pygments/pygments 2dad7c0e1c83cace532ee469c885e7d07ed4a894"""

import sys

sys.path.insert(0, ".")
from pygments.lexers import get_lexer_by_name
from pygments.token import Error

tokens = get_lexer_by_name("ini").get_tokens('[user]\nname = "Ada"\nage = 36\n')
errors = [text for kind, text in tokens if kind is Error]
assert not errors, errors
