import copy
import gc
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import bgc
from bgc.api.session import session
from bgc.ir.pointers import split_pointer

SOURCE = """
__global__ void saxpy(const float *x, float *y, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
__global__ void bump(unsigned char *bytes, int n) { if (threadIdx.x < n) bytes[threadIdx.x]++; }
__global__ void insist(int value) { assert(value); }
__device__ DevicePool g_pool;
__device__ int *g_target;
__global__ void take(DevicePool *pool, int *got) {
  int *mine = (int *)deviceAllocate(pool, 12);
  got[threadIdx.x] = mine != nullptr;
  if (mine) *mine = 7;
}
__global__ void take_named() { *(int *)deviceAllocate(&g_pool, 4) = 9; }
__global__ void follow() { *g_target += 1; }
"""


@pytest.fixture
def module(backend):
    return bgc.compile(SOURCE, backend=backend)


def resident_pair(backend, count=100):
    x = np.arange(count, dtype=np.float32)
    return x, bgc.to_device(x, backend), bgc.to_device(np.zeros_like(x), backend)


def test_array_stays_resident_between_launches(module, backend):
    x, xd, yd = resident_pair(backend)
    for _ in range(3):
        module["saxpy"][1, 128](xd, yd, 1, 100)
    np.testing.assert_array_equal(yd, 3 * x)
    np.testing.assert_array_equal(np.from_dlpack(yd[10:12]), [30, 33])
    assert float(yd.reshape(10, 10)[2, 1]) == 63
    with pytest.raises(IndexError, match="contiguous"):
        yd[::2]


def test_comparison_is_by_value(backend):
    x, xd, yd = resident_pair(backend)
    assert xd[2] == 2 and xd[2] != 3 and xd[0] == yd[0]
    assert (xd == x).all() and (xd != yd).sum() == 99


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda array: pickle.loads(pickle.dumps(array))]
)
def test_copy_has_memory_of_its_own(backend, duplicate):
    x, xd, _ = resident_pair(backend)
    twin = duplicate(xd)
    xd[...] = 0
    xd.close()
    assert twin.backend == backend and twin.numpy().tolist() == x.tolist()


def test_auto_follows_the_arrays(backend):
    _, xd, yd = resident_pair(backend)
    assert bgc.compile(SOURCE)["saxpy"].launch(1, 128, (xd, yd, 1, 100)).backend == backend


@pytest.mark.parametrize("seed", range(4))
def test_random_traffic_keeps_every_copy_coherent(adapter, seed):
    chance, bump = random.Random(seed), bgc.compile(SOURCE)["bump"]
    models = [np.zeros(size, np.uint8) for size in (37, 64)]
    arrays = [bgc.to_device(model, "wgpu") for model in models]

    def place(size):
        which = chance.randrange(2)
        start = chance.choice([0, 4, chance.randrange(38 - size)]) if size < 33 else 0
        return models[which][start : start + size], arrays[which][start : start + size]

    for _ in range(150):
        size = chance.choice([37, 8, chance.randrange(33)])
        (model, array), action = place(size), chance.randrange(5)
        if action < 2:
            backend = chance.choice(["wgpu", "wgpu", "reference"])
            bump.launch(1, 64, (array, size), backend=backend, check=chance.choice([None, False]))
            model += 1
        elif action == 2:
            model[:] = array[:] = np.frombuffer(chance.randbytes(size), np.uint8)
        elif action == 3:
            model[:], array[:] = place(size)
        else:
            np.testing.assert_array_equal(array, model)
    for model, array in zip(models, arrays, strict=True):
        np.testing.assert_array_equal(array, model)


def test_prepared_launch_takes_new_scalars_and_arrays(module, backend):
    x, xd, yd = resident_pair(backend)
    with module["saxpy"].prepare(1, 128, (xd, yd, 2.0, 100)) as step:
        assert step.run().checked and not step.run(a=4.0).checked
        step.run(n=50, wait=True)
        np.testing.assert_array_equal(yd, np.where(x < 50, 10, 6) * x)
        other = np.zeros(100, np.float32)
        step.run(y=other)
        np.testing.assert_array_equal(other, np.where(x < 50, 4, 0) * x)
        with pytest.raises(bgc.KernelError, match="no parameter `b`"):
            step.run(b=1)
        with pytest.raises(TypeError, match="by their names"):
            step.run(4.0)


def test_large_prepared_launch_is_replanned_for_a_new_bound(module, backend):
    count = 1 << 16
    _, xd, yd = resident_pair(backend, count)
    step = module["saxpy"].prepare(count // 256 + 1, 256, (xd, yd, 1, count), check=False)
    assert not step.run(wait=True).findings
    assert step.run(n=count + 1, wait=True).findings[0].code == "out-of-bounds"


def test_queued_fault_is_raised_by_the_next_wait(adapter):
    step = bgc.compile(SOURCE)["insist"].prepare(1, 1, (1,), backend="wgpu", check=False)
    step.run(value=0)
    step.run(value=1)
    with pytest.raises(bgc.KernelError, match="assert"):
        step.wait()
    assert not step.run(wait=True).findings


def test_time_runs_the_kernel(adapter):
    x, xd, yd = resident_pair("wgpu")
    seconds = bgc.compile(SOURCE)["saxpy"].prepare(1, 128, (xd, yd, 1, 100)).time(3)
    assert len(seconds) == 3 and min(seconds) > 0
    np.testing.assert_array_equal(yd, 3 * x)


def test_closed_things_say_so(module, backend):
    _, xd, yd = resident_pair(backend)
    view, step = xd[1:], module["saxpy"].prepare(1, 128, (xd, yd, 1, 100))
    xd.close()
    xd.close()
    for use in (view.numpy, step.run, lambda: module["saxpy"][1, 1](xd, yd, 1, 1)):
        with pytest.raises(bgc.KernelError, match="array has been closed"):
            use()
    step.close()
    with pytest.raises(bgc.KernelError, match="prepared launch has been closed"):
        step.run()


def test_garbage_gives_its_memory_back(backend):
    def used():
        for _ in range(4):  # Freeing one thing, such as a launch, makes garbage of the next.
            gc.collect()
            with session() as device:
                total = device.machine.used
        return total

    before = used()
    _, xd, yd = resident_pair(backend)
    launch = bgc.compile(SOURCE)["saxpy"].prepare(1, 128, (xd, np.ones(100, "f"), 1, 100)).run()
    assert used() > before
    del xd, yd
    assert used() == before and launch.backend == backend


def test_pool_runs_out_with_null(module, backend):
    pool, got = bgc.Pool(64, backend), np.zeros(6, np.int32)
    module["take"][1, 6](pool, got)
    assert (got.sum(), pool.offset) == (4, 60)
    assert pool.data.numpy().view(np.int32)[::4].tolist() == [7] * 4
    pool.reset()
    assert pool.offset == 0


def test_deep_copy_of_a_pool_hands_out_its_own_bytes(module, backend):
    pool, got = bgc.Pool(64, backend), np.zeros(1, np.int32)
    module["take"][1, 1](pool, got)
    twin = copy.deepcopy(pool)
    module["take"][1, 1](twin, got)
    sevens = [int((each.data.numpy().view(np.int32) == 7).sum()) for each in (pool, twin)]
    assert (pool.offset, twin.offset, sevens) == (12, 28, [1, 2])


def test_pool_by_its_name_in_the_source(module):
    module.variables["g_pool"] = bgc.Pool(256)
    module["take_named"][1, 3]()
    pool = module.variables["g_pool"]
    assert pool.offset == 12 and pool.data.numpy().view(np.int32)[:3].tolist() == [9] * 3


def test_pool_aligns_what_it_hands_out_and_needs_no_declaration(backend):
    source = """__global__ void mixed(long *at) {
      size_t sizes[] = {1, 8, 3, 20, 2};
      for (int i = 0; i < 5; i++)
        at[i] = (unsigned char *)deviceAllocate(&g_pool, sizes[i]) - g_pool.data;
    }"""
    module, at = bgc.compile(source, backend=backend), np.zeros(5, np.int64)
    module.variables["g_pool"] = bgc.Pool(54)
    module["mixed"][1, 1](at)
    assert at.tolist() == [0, 8, 16, 32, 52] and module.variables["g_pool"].offset == 54


def test_texture_objects_and_references_from_arrays(backend):
    source = """texture<float, 2> image;
    __global__ void look(cudaTextureObject_t other, float *out) {
      out[0] = tex2D(image, 1.0f, 1.5f);
      out[1] = tex2D<float>(other, 2.5f, 0.5f);
    }"""
    module, out = bgc.compile(source, backend=backend), np.zeros(2, np.float32)
    pixels = np.arange(4, dtype=np.float32).reshape(2, 2)
    module.variables["image"] = bgc.Texture(pixels, filter="linear")
    module["look"][1, 1](bgc.Texture(pixels, address="border", border=9), out)
    assert out.tolist() == [2.5, 9]


def border_of(backend, fetched, dtype, border, **settings):
    source = f"""__global__ void look(cudaTextureObject_t t, double *out) {{
        {fetched}4 texel = tex2D<{fetched}4>(t, -5, 0);
        out[0] = texel.x, out[1] = texel.y, out[2] = texel.z, out[3] = texel.w;
    }}"""
    texels, out = np.ones((2, 2, len(border)), dtype), np.zeros(4)
    texture = bgc.Texture(texels, channels=len(border), address="border", border=border, **settings)
    bgc.compile(source, backend=backend)["look"][1, 1](texture, out)
    return out


def test_a_float_border_takes_the_texels_format_as_on_an_h100(backend):
    recorded = Path(__file__).parents[1] / "program/textures/borders.out"
    formats = [np.float32, np.float16, np.uint8, np.int8, np.uint16, np.int16]
    for dtype, line in zip(formats, recorded.read_text().splitlines(), strict=False):
        colours = [0.7777, -0.4321, 300, 0.1234][: 2 if dtype is np.float32 else 4]
        got = border_of(backend, "float", dtype, colours, as_float=np.issubdtype(dtype, np.integer))
        assert " ".join(f"{each:.6g}" for each in got) == line


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int32, np.uint32])
def test_an_integer_border_is_fetched_as_it_was_given(backend, dtype):
    limits = np.iinfo(dtype)
    border = [9, limits.min, limits.max, limits.max - limits.max // 300]
    assert border_of(backend, "int" if limits.min else "uint", dtype, border).tolist() == border


@pytest.mark.parametrize("border", [256, -1, 0.5, np.nan])
def test_a_border_that_no_texel_holds_is_refused(border):
    with pytest.raises(ValueError, match="what a uint8 can hold"):
        bgc.Texture(np.ones(4, np.uint8), address="border", border=border)


def test_tensor_from_before_dlpack_1_changes_in_place(module):
    class Tensor:
        data = np.ones(2, np.float32)

        def __dlpack__(self, stream=None):
            return self.data.__dlpack__()

    module["saxpy"][1, 2](Tensor.data.copy(), Tensor(), 2, 2)
    assert Tensor.data.tolist() == [3, 3]


def test_tensor_that_will_not_share_says_why():
    class Tensor:
        def __dlpack__(self, **_):
            raise BufferError("it requires a gradient")

    with pytest.raises(bgc.KernelError, match="DLPack: it requires a gradient"):
        bgc.to_device(Tensor())


def test_array_too_large_for_the_machine():
    with pytest.raises(bgc.KernelError, match="out-of-memory"):
        bgc.to_device(np.broadcast_to(np.float32(0), (1 << 40,)))


def test_kernel_that_follows_pointers_reaches_only_arrays_that_were_exposed(backend):
    source = """__global__ void keep(int **slot, int *x) { *slot = x; }
    __global__ void pun(size_t *slot, int *x) { memcpy(slot, &x, 8); }
    __global__ void plain(int *x) { *x = 1; }
    __global__ void follow(int **slots) { *slots[threadIdx.x] += 7; }"""
    module = bgc.compile(source, backend=backend, check=False)
    slots = bgc.to_device(np.zeros(3, np.uint64))
    kept, punned, stored, apart = (bgc.to_device(np.zeros(1, np.int32)) for _ in range(4))
    module["keep"][1, 1](slots, kept)
    module["pun"][1, 1](slots[1:], punned)
    slots[2] = stored.address
    module["plain"][1, 1](apart)
    launch = module["follow"].launch(1, 3, (slots,))
    assert [int(each) for each in (kept, punned, stored, apart)] == [7, 7, 7, 1]
    assert split_pointer(apart.pointer)[0] not in launch.call.sizes


def test_pointer_variable_takes_only_a_resident_array(module, backend):
    with pytest.raises(bgc.KernelError, match="outlives a launch"):
        module.variables["g_target"] = np.zeros(1, np.int32)
    target = module.variables["g_target"] = bgc.to_device(np.array([4], np.int32), backend)
    module["follow"][1, 1]()
    assert int(target) == 5
