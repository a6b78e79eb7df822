"""networkx/networkx 3a7f729bfb6b80cb682371d4f5e8f66d2bab3159"""

import sys

sys.path.insert(0, ".")
import networkx as nx

search = nx.isomorphism.ISMAGS(nx.path_graph(3), nx.empty_graph(1), edge_match=lambda a, b: True)
found = list(search.find_isomorphisms())
assert len(found) == 3, found
