"""Programs of several files."""

import pytest

from support.command import bgc_command

HEADER = """
#pragma once
struct Pair { int a, b; int sum() const { return a + b; } };
namespace shared { inline int twice(int x) { return 2 * x; } }
static int calls;
extern int total;
int from_other(Pair pair);
__global__ void fill(int *out);
"""
MAIN = """
#include "common.h"
#define SCALE 10
const int SIZE = 1;
typedef float real;
struct Own { char c; };
static int helper() { return SCALE + SIZE + ++calls; }
int main() {
    int *out;
    cudaMallocManaged(&out, sizeof(int));
    fill<<<1, 1>>>(out);
    cudaDeviceSynchronize();
    int other = from_other({1, 2});
    printf("%d %d %d %d %zu\\n", other, helper(), total, *out, sizeof(Own) + sizeof(real));
}
"""
OTHER = """
#include "common.h"
#define SCALE 100
const int SIZE = 2;
typedef double real;
struct Own { real r; };
int total = 7;
static int helper();
int from_other(Pair pair) { return helper() + shared::twice(pair.sum()); }
static int helper() { return SCALE + SIZE + ++calls; }
__global__ void fill(int *out) { *out = sizeof(Own); }
"""


def run(folder, **files):
    (folder / "common.h").write_text(HEADER)
    for name, text in files.items():
        (folder / f"{name}.cu").write_text(text)
    return bgc_command("run", *(folder / f"{name}.cu" for name in files), "--backend", "reference")


@pytest.mark.parametrize("order", [1, -1])
def test_each_file_keeps_its_own_macros_statics_and_types(tmp_path, order):
    result = run(tmp_path, **dict([("main", MAIN), ("other", OTHER)][::order]))
    assert (result.stdout, result.stderr) == ("109 12 7 8 5\n", "")


def test_typeid_names_a_shared_headers_struct_in_each_file(tmp_path):
    start = '#include <typeinfo>\n#include "common.h"\n'
    one = start + "const char *name() { return typeid(Pair).name(); }"
    two = start + 'const char *name(); int main() { printf("%s %s", name(), typeid(Pair).name()); }'
    assert run(tmp_path, one=one, two=two).stdout == "4Pair 4Pair"


def test_two_mains_clash(tmp_path):
    result = run(tmp_path, one="int main() { return 1; }", two="int main() { return 0; }")
    assert "redefinition of 'main'" in result.stderr
