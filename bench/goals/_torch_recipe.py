"""The paper's recipe in eager PyTorch. Prints its time, and its weights to check them against."""

import json
import sys
import time

import torch

torch.set_num_threads(1)
job = json.loads(sys.argv[1])
signals = torch.tensor(job["signals"])
w, v = (torch.tensor(job[name], requires_grad=True) for name in "wv")
u = torch.zeros(len(signals), 2, requires_grad=True)
weights = torch.optim.SGD([w, v], lr=0.02, momentum=0.9)
biases = torch.optim.SGD([u], lr=0.01)
one = torch.ones(len(signals), 1)


def epoch():
    """All three signals run as one batch, which is the faster way to write it."""
    x, context, pb, outputs = signals[:, :1], torch.full((len(signals), 2), 0.5), u.sigmoid(), []
    for t in range(1, signals.shape[1]):
        hidden = torch.sigmoid(torch.cat([x, context, pb, one], 1) @ w.T)
        y, context = torch.sigmoid(torch.cat([hidden, one], 1) @ v.T).split([1, 2], 1)
        x = torch.lerp(signals[:, t : t + 1], y, 0.1)
        outputs.append(y)
    weights.zero_grad()
    biases.zero_grad()
    ((torch.cat(outputs, 1) - signals[:, 1:]) ** 2).sum().backward()
    weights.step()
    biases.step()


for _ in range(job["check_after"]):
    epoch()
early = torch.cat([w.flatten(), v.flatten()]).tolist()
start = time.process_time()
for _ in range(job["epochs"]):
    epoch()
print(json.dumps({"seconds": time.process_time() - start, "early_weights": early}))
