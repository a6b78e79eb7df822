"""Textualize/rich 7a38204cb51dee761792a6b086784602899f06df"""

import sys

sys.path.insert(0, ".")
from rich.console import Console
from rich.panel import Panel
from rich.text import Text

panel = Panel("body", title=Text("Heading", style="bold"), style="on green")
segments = Console(width=30).render(panel)
styles = [str(segment.style) for segment in segments if "Heading" in segment.text]
assert styles == ["bold on green"], styles
