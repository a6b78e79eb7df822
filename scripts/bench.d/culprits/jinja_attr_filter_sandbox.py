"""pallets/jinja 91a972f5808973cd441f4dc06873b2f8378f30c7"""

import sys

sys.path.insert(0, "src")
from jinja2.sandbox import SandboxedEnvironment

# The sandbox renders a private attribute as nothing.
template = SandboxedEnvironment().from_string("{{ ('<{0.__class__}>' | attr('format'))(1) }}")
text = template.render()
assert text == "<>", text
