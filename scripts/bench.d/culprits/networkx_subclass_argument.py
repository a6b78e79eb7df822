"""networkx/networkx a39401d576570b1ec71bd7d507a0c131961ba846"""

import sys

sys.path.insert(0, ".")
import networkx as nx


class Roads(nx.Graph):
    def __init__(self, edges=None, country=None):
        super().__init__(edges)
        self.country = country


country = Roads([(1, 2)], "Peru").country
assert country == "Peru", country
