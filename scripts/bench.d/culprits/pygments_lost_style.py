"""pygments/pygments dba4cae1acba2f117c771aa091f9215c1c8b274c"""

import sys

sys.path.insert(0, ".")
from pygments.styles import get_all_styles

count = list(get_all_styles()).count("native")
assert count == 1, f"the native style is listed {count} times"
