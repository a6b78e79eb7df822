"""Python-Markdown/markdown f2ae4e4a453ba621a141ace7f1603c3a057fade2"""

import sys

sys.path.insert(0, ".")
from markdown import markdown

source = "<div markdown>\n<div></div>between<div></div>\n</div>"
html = markdown(source, extensions=["markdown.extensions.md_in_html"])
assert "between" in html, repr(html)
