"""A network with random weights, one batch for it, and the two kinds of step."""

from typing import Any

from . import sequence
from .catalog import BERT, CNN, DTYPES, GPT2, Case
from .pytorch import Module, Tensor, load, nn, torch

LEARNING_RATE = 1e-5


def make_network_and_inputs(case: Case, seed: int) -> tuple[Module, Tensor]:
    torch.manual_seed(seed)
    family, shape = case.model.family, (case.batch, case.size)
    if family is CNN:
        network = getattr(load("torchvision.models"), case.name)(num_classes=family.classes)
        return network, torch.randn(case.batch, 3, case.size, case.size)
    if family is BERT:
        return sequence.Bert(case.model), torch.randint(sequence.BERT_VOCABULARY, shape)
    if family is GPT2:
        return sequence.Gpt2(case.model), torch.randint(sequence.GPT2_VOCABULARY, shape)
    return sequence.Lstm(case.model), torch.randn(*shape, sequence.LSTM_FEATURES)


def batch_norms(network: Module) -> list[Module]:
    return [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]


def adopt_statistics(norm: Module, inputs: tuple[Tensor]) -> None:
    """A training forward would store the unbiased variance, whose mismatch grows from layer to layer."""
    variance, mean = torch.var_mean(inputs[0].float(), dim=(0, 2, 3), unbiased=False)
    norm.running_mean.copy_(mean)
    norm.running_var.copy_(variance)


class Workload:
    def __init__(self, case: Case, place: str, seed: int) -> None:
        self.case, self.place, self.seed = case, place, seed
        dtype = getattr(torch, DTYPES[case.precision])
        network, inputs = make_network_and_inputs(case, seed)
        self.network = network.to(place, dtype)
        self.inputs = inputs.to(dtype) if inputs.is_floating_point() else inputs
        self.labels = torch.randint(case.model.family.classes, (case.batch,))
        if place != "cpu":
            self.inputs, self.labels = self.inputs.pin_memory(), self.labels.pin_memory()

    def prepare_inference(self) -> None:
        self.network.eval()
        # With their initial statistics these layers normalize nothing, and a deep ResNet overflows fp16.
        hooks = [norm.register_forward_pre_hook(adopt_statistics) for norm in batch_norms(self.network)]
        try:
            if hooks:
                self.infer()
        finally:
            for hook in hooks:
                hook.remove()

    def infer(self) -> Tensor:
        with torch.no_grad():
            return self.network(self.inputs.to(self.place))

    def prepare_training(self) -> None:
        self.network.train()
        self.optimizer = self.make_optimizer()

    def make_optimizer(self) -> Any:
        weights = self.network.parameters()
        if self.case.model.family.optimizer == "sgd":
            return torch.optim.SGD(weights, LEARNING_RATE, momentum=0.9, weight_decay=1e-4, nesterov=True)
        # In fp16 the usual epsilon and a small gradient's square are both 0, and AdamW divides by their sum.
        return torch.optim.AdamW(weights, LEARNING_RATE, eps=1e-3 if self.case.precision == "fp16" else 1e-8)

    def loss(self) -> Tensor:
        logits = self.network(self.inputs.to(self.place))
        return nn.functional.cross_entropy(logits.float(), self.labels.to(self.place))

    def repeat_dropout(self) -> None:
        torch.manual_seed(self.seed)

    def steady_loss(self) -> float:
        """Only the weights change it: dropout is always the same, and a batch is normalized by itself."""
        self.repeat_dropout()
        with torch.no_grad():
            return float(self.loss())

    def train(self) -> Tensor:
        self.optimizer.zero_grad(set_to_none=True)
        loss = self.loss()
        loss.backward()
        self.optimizer.step()
        return loss.detach()
