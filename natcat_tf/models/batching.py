"""Rows of ids through a runtime, in batches of a similar length."""

from collections.abc import Callable, Sequence

import numpy as np

from natcat_tf.models.network import Runtime
from natcat_tf.text.tokenizer import Ids, pad
from natcat_tf.text.windows import MAX_TEXT_TOKENS, batch_size, split_evenly

# From a batch's padded ids, and the position of each of its rows, to the network's inputs.
type MakeInputs = Callable[[np.ndarray, np.ndarray], Sequence[np.ndarray]]


def run_rows(
    runtime: Runtime,
    inputs: MakeInputs,
    rows: Sequence[Ids],
    *,
    outputs: int,
    cost: Callable[[int], int],
    added: np.ndarray | None = None,
) -> np.ndarray:
    """[rows, outputs], with zeros for an empty row.

    `cost` gives the tokens that are computed for a row of some length. `added` are those that
    `inputs` joins to each row, where they differ from row to row.
    """
    lengths = np.array([len(row) for row in rows], int)
    if added is not None:
        lengths += added * (lengths > 0)
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    lengths, batches, start = lengths[order], [], 0
    while start < len(order):
        most = runtime.batch_tokens // cost(lengths[start])
        places = order[start : start + batch_size(lengths[start:], most, runtime.batch_padding)]
        batches.append(inputs(pad([rows[place] for place in places]), places))
        start += len(places)
    values = np.zeros((len(rows), outputs), np.float32)
    if batches:
        values[order] = np.concatenate(runtime.map(batches))
    return values


def mean_over_windows(
    runtime: Runtime,
    inputs: MakeInputs,
    texts: Sequence[Ids],
    *,
    outputs: int,
    cost: Callable[[int], int],
    added: np.ndarray | None = None,
) -> np.ndarray:
    """`run_rows` for texts of any length. `text.graph_windows` has it as graph operations."""
    ids = [token for row in texts for token in row[:MAX_TEXT_TOKENS]]
    sizes, owners = split_evenly(np.minimum([len(row) for row in texts], MAX_TEXT_TOKENS))
    windows = [ids[end - size : end] for end, size in zip(np.cumsum(sizes), sizes, strict=True)]
    values = run_rows(
        runtime,
        lambda ids, rows: inputs(ids, owners[rows]),
        windows,
        outputs=outputs,
        cost=cost,
        added=None if added is None else added[owners],
    )
    sums = np.zeros((len(texts), outputs), np.float32)
    for owner, value in zip(owners, values, strict=True):
        sums[owner] += value
    counts = np.bincount(owners, minlength=len(texts)).astype(np.float32)
    return sums / np.maximum(counts, 1)[:, None]
