"""The peer: QuantEcon's DiscreteDP on a saved problem, in its sparse state-action form."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix


def problem(table, successors, goal, discount):
    n_states, n_actions, n_outcomes = table.shape
    table[goal] = np.eye(n_outcomes)[0]
    columns = np.repeat(np.maximum(successors, 0), n_actions, axis=0).ravel()
    starts = np.arange(0, table.size + 1, n_outcomes)
    transitions = csr_matrix((table.ravel(), columns, starts), (n_states * n_actions, n_states))
    transitions.eliminate_zeros()
    states, actions = np.divmod(np.arange(n_states * n_actions), n_actions)
    return DiscreteDP(-1.0 * (states != goal), transitions, discount, states, actions)


folder, goal, discount, epsilon, repeats, *methods = sys.argv[1:]
saved = np.load(Path(folder) / "problem.npz")
solver = problem(saved["table"], saved["successors"], int(goal), float(discount))
tiny = problem(np.full((2, 2, 2), 0.5), np.array([[0, 1], [1, 0]]), 0, 0.9)
seconds = {}
for method in methods:
    tiny.solve(method)  # Compiles.
    times = []
    for _ in range(int(repeats)):
        began = time.perf_counter()
        result = solver.solve(method, epsilon=float(epsilon), max_iter=100_000)
        times.append(time.perf_counter() - began)
    seconds[method] = min(times)
    np.save(Path(folder) / f"{method}.npy", -result.v)
print(json.dumps(seconds))
