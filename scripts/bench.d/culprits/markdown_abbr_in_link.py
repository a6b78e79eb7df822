"""Python-Markdown/markdown ec8c305fb14eb081bb874c917d8b91d3c5122334"""

import sys

sys.path.insert(0, ".")
from markdown import markdown

html = markdown(
    "<https://example.org/FAQ>\n\n*[FAQ]: Questions", extensions=["markdown.extensions.abbr"]
)
assert "<abbr" not in html, repr(html)
