from dataclasses import replace

import numpy as np

from lmexplore.probe.pieces import Pieces
from lmexplore.support.inner import inner


def scoring(probe, block_bits, **changes):
    """The probe, as if it had needed these bits for blocks of 4,096 bytes."""
    pieces = Pieces(np.arange(1, len(block_bits)), np.arange(len(block_bits)))
    fitted = replace(inner(probe), pieces=pieces, piece_bits=np.array(block_bits, float))
    return replace(probe, bits_per_byte=np.mean(block_bits) / 4096, _inner=fitted, **changes)
