"""PyTorch at its fastest: members batched on shared minibatches, fused Adam, constant columns dropped."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from torch import Tensor

from harness import Data, Timing, rmse, timed

UNITS = 128


class Networks:
    """The members' first layers lie side by side, so that one product serves them all."""

    def __init__(self, inputs: int, members: int) -> None:
        def uniform(fan_in: int, *shape: int) -> Tensor:
            return torch.empty(shape).uniform_(-(fan_in**-0.5), fan_in**-0.5).requires_grad_()

        self.members = members
        self.first = uniform(inputs, inputs, members * UNITS), uniform(inputs, members * UNITS)
        self.second = uniform(UNITS, members, UNITS, UNITS), uniform(UNITS, members, 1, UNITS)
        self.last = uniform(UNITS, members, UNITS, 1), uniform(UNITS, members, 1, 1)

    def hidden(self, x: Tensor) -> Tensor:
        units = torch.addmm(self.first[1], x, self.first[0]).relu_()
        return units.view(len(x), self.members, UNITS).transpose(0, 1)

    def __call__(self, x: Tensor, dropout: float = 0) -> Tensor:
        units = torch.dropout(self.hidden(x), dropout, train=True)
        units = torch.dropout(
            torch.baddbmm(self.second[1], units, self.second[0]).relu_(), dropout, train=True
        )
        return torch.baddbmm(self.last[1], units, self.last[0]).squeeze(2)

    def masked(self, masks: int, dropout: float) -> Callable[[Tensor], Tensor]:
        """One network's outputs under fixed masks, which are folded into copies of its weights."""
        keep = torch.dropout(torch.ones(2, masks, UNITS, 1), dropout, train=True)
        second, last = self.second[0] * keep[0], self.last[0] * keep[1]

        def outputs(x: Tensor) -> Tensor:
            units = torch.baddbmm(self.second[1], self.hidden(x).expand(masks, -1, -1), second).relu_()
            return torch.baddbmm(self.last[1], units, last).squeeze(2)

        return outputs


def train(x: Tensor, y: Tensor, data: Data) -> Networks:
    torch.manual_seed(0)
    networks = Networks(x.shape[1], data.number("members"))
    optimiser = torch.optim.AdamW(
        [*networks.first, *networks.second, *networks.last],
        lr=data["learning_rate"].item(),
        weight_decay=data["weight_decay"].item(),
        fused=True,
    )
    batch, dropout = data.number("batch"), data["dropout"].item()
    for _ in range(data.number("epochs")):
        for rows in torch.randperm(len(x)).tensor_split(-(-len(x) // batch)):
            optimiser.zero_grad()
            outputs = networks(x[rows], dropout)
            loss = torch.nn.functional.huber_loss(outputs, y[rows].expand_as(outputs), delta=0.5)
            torch.autograd.backward(loss)
            optimiser.step()
    return networks


def score(outputs: Callable[[Tensor], Tensor], x: Tensor, block: int) -> None:
    for part in torch.split(x, block):
        torch.std_mean(outputs(part), dim=0)


def peers(row: str, data: Data) -> Iterator[Timing]:
    torch.set_flush_denormal(True)
    known, y = torch.from_numpy(data["train_x"]), torch.from_numpy(data["train_y"])
    columns = (known.std(dim=0) > 0) | ("all columns" in row)
    bits = bool(((known == 0) | (known == 1)).all())

    def features(name: str) -> Tensor:
        x = torch.from_numpy(data[name])
        return (x if bits else (x - known.mean(dim=0)) / known.std(dim=0))[:, columns]

    seconds, networks = timed(partial(train, features("train_x"), (y - y.mean()) / y.std(), data))
    with torch.inference_mode():
        predicted = networks(features("test_x")).mean(dim=0) * y.std() + y.mean()
        error = rmse(predicted.numpy(), data["test_y"])
        if "scan_x" not in data:
            yield Timing("PyTorch", seconds, error=error)
            return
        outputs = (
            networks.masked(data.number("masks"), data["dropout"].item()) if "masks" in data else networks
        )
        candidates = features("scan_x")
        seconds = min(timed(partial(score, outputs, candidates, block))[0] for block in (64, 256, 1024))
        yield Timing("PyTorch", seconds, len(candidates), error)
