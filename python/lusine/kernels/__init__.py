"""NumPy references for the laws, laid out as laws/ is. Each is derived another way than its law."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
