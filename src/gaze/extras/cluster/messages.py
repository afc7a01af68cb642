"""What the client and a host say to each other. Dask carries it as plain bytes.

Pickle is safe here only because a cluster is trusted: Dask itself runs whatever it is sent.
"""

import pickle
import zlib
from typing import Any


def pack(*values: object) -> bytes:
    return zlib.compress(pickle.dumps(values, protocol=5), level=1)


def unpack(message: bytes) -> tuple[Any, ...]:
    values: tuple[Any, ...] = pickle.loads(zlib.decompress(message))
    return values
