"""BERT, GPT-2 and an LSTM, each as a classifier of whole sequences."""

from .catalog import Model
from .pytorch import Module, Tensor, nn, torch

DROPOUT = 0.1
BERT_VOCABULARY, GPT2_VOCABULARY, LSTM_FEATURES = 30522, 50257, 256


def attend_unfused(q: Tensor, k: Tensor, v: Tensor, dropout_p: float, is_causal: bool) -> Tensor:
    scores = (q * q.shape[-1] ** -0.5) @ k.transpose(-2, -1)
    if is_causal:
        future = torch.ones(scores.shape[-2:], dtype=torch.bool, device=scores.device).triu(1)
        scores = scores.masked_fill(future, float("-inf"))
    return nn.functional.dropout(scores.softmax(-1), dropout_p) @ v


# PyTorch 1 has no fused attention.
attend = getattr(nn.functional, "scaled_dot_product_attention", attend_unfused)


class SelfAttention(Module):  # type: ignore[misc]
    def __init__(self, model: Model, causal: bool) -> None:
        super().__init__()
        self.heads, self.causal = model.heads, causal
        self.qkv = nn.Linear(model.hidden, 3 * model.hidden)
        self.output = nn.Sequential(nn.Linear(model.hidden, model.hidden), nn.Dropout(DROPOUT))

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = attend(q, k, v, dropout_p=DROPOUT if self.training else 0.0, is_causal=self.causal)
        return self.output(mixed.transpose(1, 2).flatten(2))


def feed_forward(hidden: int, gelu: str) -> Module:
    return nn.Sequential(
        nn.Linear(hidden, 4 * hidden), nn.GELU(gelu), nn.Linear(4 * hidden, hidden), nn.Dropout(DROPOUT)
    )


class BertLayer(Module):  # type: ignore[misc]
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.attention, self.attention_norm = SelfAttention(model, causal=False), nn.LayerNorm(model.hidden)
        self.mlp, self.mlp_norm = feed_forward(model.hidden, gelu="none"), nn.LayerNorm(model.hidden)

    def forward(self, x: Tensor) -> Tensor:
        x = self.attention_norm(x + self.attention(x))
        return self.mlp_norm(x + self.mlp(x))


class Bert(Module):  # type: ignore[misc]
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.words = nn.Embedding(BERT_VOCABULARY, model.hidden)
        self.positions = nn.Embedding(model.family.most_size, model.hidden)
        self.segments = nn.Embedding(2, model.hidden)
        self.encoder = nn.Sequential(
            nn.LayerNorm(model.hidden), nn.Dropout(DROPOUT), *(BertLayer(model) for _ in range(model.layers))
        )
        self.pooler = nn.Sequential(nn.Linear(model.hidden, model.hidden), nn.Tanh())
        self.head = nn.Linear(model.hidden, model.family.classes)

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.words(tokens) + self.positions.weight[: tokens.shape[1]] + self.segments.weight[0]
        return self.head(self.pooler(self.encoder(x)[:, 0]))


class Gpt2Layer(Module):  # type: ignore[misc]
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.attention = nn.Sequential(nn.LayerNorm(model.hidden), SelfAttention(model, causal=True))
        self.mlp = nn.Sequential(nn.LayerNorm(model.hidden), feed_forward(model.hidden, gelu="tanh"))

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(x)
        return x + self.mlp(x)


class Gpt2(Module):  # type: ignore[misc]
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.words = nn.Embedding(GPT2_VOCABULARY, model.hidden)
        self.positions = nn.Embedding(model.family.most_size, model.hidden)
        self.decoder = nn.Sequential(
            nn.Dropout(DROPOUT), *(Gpt2Layer(model) for _ in range(model.layers)), nn.LayerNorm(model.hidden)
        )
        self.head = nn.Linear(model.hidden, model.family.classes)

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.words(tokens) + self.positions.weight[: tokens.shape[1]]
        return self.head(self.decoder(x)[:, -1])


class Lstm(Module):  # type: ignore[misc]
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.layers = nn.LSTM(LSTM_FEATURES, model.hidden, model.layers, batch_first=True)
        self.head = nn.Linear(model.hidden, model.family.classes)

    def forward(self, features: Tensor) -> Tensor:
        return self.head(self.layers(features)[0][:, -1])
