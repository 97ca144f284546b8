"""Conditioning on the elements' text. N elements, C token ids for each."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from sdk.domain.geometry import Array

from .layers import build_embedding

# These are part of the model format.
_CATEGORIES = (
    *("Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "No", "Pc", "Pd", "Ps", "Pe"),
    *("Pi", "Pf", "Po", "Sm", "Sc", "Sk", "So", "Zs", "Zl", "Zp", "Cc", "Cf", "Cs", "Co", "Cn"),
)
_HASH_BUCKETS, _MAX_CHARACTERS, _EMBEDDING_DIM = 4093, 32, 24


def encode_texts(texts: Sequence[str | None]) -> Array:
    """[N, 1 + C]: each text's length, then the category and hash bucket of its first characters.

    The Unicode category generalizes to characters that are not in the training data. 0 is padding.
    """
    rows = []
    for text in (unicodedata.normalize("NFC", text or "") for text in texts):
        rows.append(row := [len(text)])
        for character in text[:_MAX_CHARACTERS]:
            row.append(1 + _CATEGORIES.index(unicodedata.category(character)))
            row.append(1 + len(_CATEGORIES) + ord(character) % _HASH_BUCKETS)
    encoded = np.zeros((len(rows), max(map(len, rows), default=1)), np.int64)
    for target, row in zip(encoded, rows, strict=True):
        target[: len(row)] = row
    return encoded


class TextEncoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding = build_embedding(1 + len(_CATEGORIES) + _HASH_BUCKETS, _EMBEDDING_DIM, 0.02)
        self.content_proj = nn.Linear(_EMBEDDING_DIM, width)
        self.length_proj = nn.Linear(1, width, bias=False)

    def forward(self, texts: Tensor) -> Tensor:
        length, token_ids = texts[..., :1], texts[..., 1:]
        mask = (token_ids > 0).float().unsqueeze(-1)
        mean = (self.embedding.forward(token_ids) * mask).sum(-2) / mask.sum(-2).clamp(min=1)
        content = self.content_proj.forward(20 * mean)
        return content + self.length_proj.forward(length.float().log1p())
