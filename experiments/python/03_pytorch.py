"""Evolves any PyTorch module by ask and tell. It scores on a GPU if there is one."""

import torch
from torch.func import functional_call, vmap

import brood

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(1)

# Is the bright bar in an 8 x 8 picture upright, or does it lie flat?
pictures = 0.3 * torch.randn(512, 1, 8, 8)
pictures[torch.arange(512), 0, torch.randint(8, (512,))] += 1
labels = torch.arange(512) % 2
pictures[labels == 1] = pictures[labels == 1].transpose(2, 3)
pictures, labels = pictures.to(device), labels.to(device)
train, test = slice(0, 256), slice(256, 512)

module = torch.nn.Sequential(
    torch.nn.Conv2d(1, 4, 3),
    torch.nn.ReLU(),
    torch.nn.AdaptiveMaxPool2d(1),
    torch.nn.Flatten(),
    torch.nn.Linear(4, 2),
).to(device)
shapes = {name: weights.shape for name, weights in module.named_parameters()}


def loss_of(genes: torch.Tensor) -> torch.Tensor:
    pieces = genes.split([shape.numel() for shape in shapes.values()])
    weights = {name: piece.view(shapes[name]) for name, piece in zip(shapes, pieces, strict=True)}
    outputs = functional_call(module, weights, pictures[train])
    return torch.nn.functional.cross_entropy(outputs, labels[train])


with torch.no_grad():
    start = torch.nn.utils.parameters_to_vector(module.parameters()).cpu()
    search = brood.Search(start=start, population=32, dtype="float32", evaluations=3_000)
    while not search.over:
        population = torch.from_numpy(search.ask()).to(device)
        search.tell(vmap(loss_of)(population).cpu())  # the whole generation in one pass

    best = torch.tensor(search.best.genes, dtype=torch.float32, device=device)
    torch.nn.utils.vector_to_parameters(best, module.parameters())
    accuracy = (module(pictures[test]).argmax(dim=1) == labels[test]).float().mean()
print(search)
print(f"test accuracy on {device}: {accuracy:.3f}")
