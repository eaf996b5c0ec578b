"""The attention keys and values of a batch whose rows come and go.

A row's states are one tensor: layers, keys or values, heads, tokens, and the size of a head. Rows end at the same
column, which is the layout of a batch padded on the left.
"""

from typing import Any

import torch
import transformers

_SPARE_COLUMNS = 64


class _Layer(transformers.DynamicLayer):  # type: ignore[misc]
    """Writes into columns that are kept free for it, where its base copies all earlier tokens for each new one."""

    def __init__(self, columns: torch.Tensor, filled: int) -> None:
        super().__init__()
        self._keys, self._values = columns
        self.keys, self.values = self._keys[:, :, :filled], self._values[:, :, :filled]
        self.dtype, self.device, self.is_initialized = columns.dtype, columns.device, True

    def update(self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any) -> tuple[torch.Tensor, torch.Tensor]:
        self._keys[:, :, -keys.shape[2] :] = keys
        self._values[:, :, -keys.shape[2] :] = values
        self.keys, self.values = self._keys, self._values
        return self.keys, self.values


def states_of(cache: Any, row: int, tokens: int) -> torch.Tensor:
    """The first tokens of a row, from a cache that the model has made."""
    halves = [half[row, :, :tokens] for layer in cache.layers for half in (layer.keys, layer.values)]
    return torch.stack(halves).unflatten(0, (len(cache.layers), 2))


class KeyValues:
    def __init__(self, empty: torch.Tensor, size: int, spare: int = _SPARE_COLUMNS) -> None:
        """`empty` is a row without tokens, and `size` is the most rows that there will be."""
        self.lengths: list[int] = []
        self._states = empty[:, :, None].expand(-1, -1, size, -1, -1, -1)
        self._end, self._spare = 0, spare

    def __getitem__(self, row: int) -> torch.Tensor:
        """A view, which the next change here may overwrite."""
        return self._states[:, :, row, :, self._end - self.lengths[row] : self._end]

    def reserve(self, before: int, after: int) -> None:
        """Have that many columns on each side of where the rows end."""
        *shape, columns, head = self._states.shape
        if before <= self._end and self._end + after <= columns:
            return
        used, rows = max(self.lengths, default=0), len(self.lengths)
        end = max(before, used)
        states = self._states.new_empty(*shape, end + after + self._spare, head)
        states[:, :, :rows, :, : end - used] = 0
        states[:, :, :rows, :, end - used : end] = self._states[:, :, :rows, :, self._end - used : self._end]
        self._states, self._end = states, end

    def _write(self, row: int, states: torch.Tensor) -> None:
        start = self._end - states.shape[3]
        self._states[:, :, row, :, :start] = 0  # a mask does not hide a NaN
        self._states[:, :, row, :, start : self._end] = states

    def append(self, states: torch.Tensor) -> None:
        self.reserve(states.shape[3], 0)
        self._write(len(self.lengths), states)
        self.lengths.append(states.shape[3])

    def remove(self, row: int) -> None:
        """The last row takes its place."""
        last = len(self.lengths) - 1
        if row != last:
            self._write(row, self[last])
            self.lengths[row] = self.lengths[last]
        self.lengths.pop()

    def extend(self, counts: list[int]) -> tuple[Any, torch.Tensor]:
        """The cache and attention mask for a call that adds that many tokens to each row.

        Only a row that is still empty may get fewer than another.
        """
        added = max(counts)
        self.reserve(0, added)
        self._end += added
        self.lengths = [length + count for length, count in zip(self.lengths, counts, strict=True)]
        width, device = max(self.lengths), self._states.device
        cache = transformers.DynamicCache()
        used = self._states[:, :, : len(counts), :, self._end - width : self._end]
        cache.layers = [_Layer(columns, width - added) for columns in used]
        mask = torch.arange(width, 0, -1, device=device) <= torch.tensor(self.lengths, device=device)[:, None]
        return cache, mask.long()
