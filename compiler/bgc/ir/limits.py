"""The limits of the device that programs see, whichever backend runs them."""

WARP_SIZE = 32
MAX_GRID = (2**31 - 1, 65535, 65535)
MAX_BLOCK = (1024, 1024, 64)
MAX_THREADS = 1024
MAX_SHARED_BYTES = 48 * 1024
