"""pallets/jinja f524bcce0cf295941fe665cbcb6846e7e9f39df5"""

import sys

sys.path.insert(0, "src")
from jinja2 import Environment

source = "{% set digits %}{% for n in range(3) %}{{ n }}{% endfor %}{% endset %}{{ digits }}"
text = Environment().from_string(source).render()
assert text == "012", text
