"""Hosts the nodes that its argument lists, as `mirrorhead start` does."""

import json
import sys

from mirrorhead_bringup import graph
from mirrorhead_bringup.running import host_graph

host_graph([graph.NodeSpec(**spec) for spec in json.loads(sys.argv[1])], graph.PARAMETERS)
