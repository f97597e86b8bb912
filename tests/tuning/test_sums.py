"""Sums that share their array with other members of a struct."""

import random

import numpy as np
import pytest

from bgc.lowering.tuning.fields import Field

CLUSTER = np.dtype([("centre", "f4", 2), ("sum", "f4", 2), ("count", "i4"), ("spare", "i4")])


def test_fields_are_apart_just_if_they_share_no_byte():
    rng = random.Random(0)

    def drawn():
        field = Field(rng.choice([0, 4, 8, 12, 24]), rng.randrange(-24, 24), rng.choice([1, 4, 8]))
        starts = {field.start + field.period * turn for turn in range(-30, 30)}
        return field, {start + byte for start in starts for byte in range(field.size)}

    for _ in range(2000):
        (one, its_bytes), (other, others_bytes) = drawn(), drawn()
        assert one.is_apart_from(other) == its_bytes.isdisjoint(others_bytes), (one, other)


@pytest.mark.parametrize(
    ("beside", "combines"),
    [
        ("", True),
        ("seen[i] = all[i % 3].centre[1] + all[2].spare;", True),
        ("if (i > n) seen[i] = all[3].sum[1];", False),
        ("if (i > n) seen[i] = own.centre[i];", False),
        ("if (i > n) seen[i] = ((float *)all)[i * 4];", False),
        ("if (i > n) seen[i] = ((float *)all)[i * 6u];", False),  # This index can wrap.
        ("if (i > n) ((char *)&own)[15] = 0;", False),
    ],
)
def test_members_are_summed_with_no_retries_if_no_thread_looks(launch_as, beside, combines):
    source = f"""struct Cluster {{ float centre[2], sum[2]; int count, spare; }};
    __global__ void k(Cluster *all, const int *keys, float *seen, int n) {{
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        Cluster &own = all[keys[i]];
        atomicAdd(&own.sum[0], own.centre[0] + i), atomicAdd(&own.sum[1], -2.0f);
        atomicAdd(&own.count, 1);
        {beside.replace("i > n", "keys[i] > n")}
    }}"""
    keys = np.random.default_rng(0).integers(0, 4, 1200, np.int32)
    clusters = np.zeros(4, CLUSTER)
    clusters["centre"] = 5
    wgsl = launch_as(source, 6, 200, clusters, keys, np.zeros(1200, np.float32), 9, hardware=True)
    counts = np.bincount(keys)
    np.testing.assert_array_equal(clusters["count"], counts)
    np.testing.assert_array_equal(
        clusters["sum"].T, [np.bincount(keys, np.arange(1200) + 5), -2 * counts]
    )
    assert ("atomicExchange(&all" in wgsl) == combines
