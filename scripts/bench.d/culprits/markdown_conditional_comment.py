"""Python-Markdown/markdown f9253495f5d9919f2fdd5e147832b5fc21330f65"""

import sys

sys.path.insert(0, ".")
from markdown import markdown

source = "<aside>\n<!--[if IE]>-->\n<p>old</p>\n<!--<!endif]-->\n<p>new</p>\n</aside>"
html = markdown(source)
assert html == source, repr(html)
