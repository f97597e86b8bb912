import numpy as np


def test_matmul(kernel):
    n = 20
    rng = np.random.default_rng(0)
    A, B = rng.random((n, n), np.float32), rng.random((n, n), np.float32)
    C = np.zeros_like(A)
    tiles = (n + 15) // 16
    kernel[(tiles, tiles), (16, 16)](A, B, C, n)
    np.testing.assert_allclose(C, A @ B, rtol=1e-5)
