import _thread
import threading

import pytest

from wasm.programs import only_finding, run

FATAL = {
    "null": ("null-pointer", "int *p = nullptr;\n *p = 1; // <--"),
    "null in a loop": (
        "null-pointer",
        "struct Node { Node *next; int value; } *node = nullptr;\n"
        "for (;;) node = node->next; // <--",
    ),
    "wild": ("wild-pointer", "int *p = (int *)0x7fff12345678abcd;\n *p = 1; // <--"),
    "far": ("out-of-bounds", "int *p = new int[4];\n p[argc << 28] = 1; // <--"),
    "device": ("device-pointer", "int *p; cudaMalloc(&p, 4);\n *p = 1; // <--"),
    "device in the library": (
        "device-pointer",
        'char *p; cudaMalloc(&p, 4);\n strcpy(p, "a"); // <--',
    ),
    "freed": ("use-after-free", "int *p = new int[4]; delete[] p;\n p[0] = 1; // <--"),
    "freed in a loop": (
        "use-after-free",
        "int *p = (int *)malloc(1 << 20);\n for (int i = 0; i < 2; i++) { p[i] = 1; if (!i) free(p); } // <--",
    ),
    "freed twice": ("invalid-free", "void *p = malloc(8); free(p);\n free(p); // <--"),
    "free of a local": ("invalid-free", "int a[2];\n free(a); // <--"),
    "free of device memory": ("invalid-free", "int *p; cudaMalloc(&p, 4);\n free(p); // <--"),
    "division": ("division-by-zero", 'printf("%d", 1 % (argc - 1)); // <--'),
    "null function": ("wild-pointer", "void (*f)() = nullptr;\n f(); // <--"),
    "assert": ("assert", "assert(argc == 5); // <--"),
}


def program(body):
    return f'int main(int argc, char **) {{\n puts("before");\n {body}\n puts("after");\n}}'


@pytest.mark.parametrize("name", FATAL)
def test_a_fault_stops_the_program_at_its_line(name):
    code, body = FATAL[name]
    stdout, result = run(program(body))
    only_finding(program(body), result, code)
    assert stdout == "before\n"
    assert result.status != 0


@pytest.mark.parametrize("local", ["int a = n;", "int b[100] = {}; int a = b[n % 100];"])
def test_endless_recursion_overflows_the_stack(local):
    source = (
        f"int f(int n) {{ {local} return f(n + 1) + a; }} // <--\nint main() {{ return f(0); }}"
    )
    only_finding(source, run(source)[1], "stack-overflow")


def test_deep_recursion_that_linux_allows_is_fine():
    source = 'int f(int n) { return n ? f(n - 1) + 1 : 0; } int main() { printf("%d", f(100000)); }'
    assert run(source)[0] == "100000"


def test_a_near_miss_is_skipped_and_its_repeats_fold():
    source = """int main() {
        int grid[3][4] = {}, after = 7;
        for (int i = 0; i < 6; i++) grid[i][1] = 9; // <--
        printf("%d %d", grid[2][1], after);
    }"""
    stdout, result = run(source)
    message = only_finding(source, result, "out-of-bounds").message
    assert stdout == "9 7"
    assert "`grid[3][1]`" in message
    assert "3 times" in message


def test_the_heap_keeps_its_blocks_apart_as_it_recycles_them():
    source = """int main() {
        unsigned char *live[64] = {};
        int sizes[64] = {}, wrong = 0;
        for (int turn = 0; turn < 50000; turn++) {
            int slot = rand() % 64;
            for (int i = 0; i < sizes[slot]; i += 7) wrong += live[slot][i] != slot;
            free(live[slot]);
            sizes[slot] = turn % 1000 ? rand() % 300 : 40000;
            live[slot] = (unsigned char *)malloc(sizes[slot]);
            memset(live[slot], slot, sizes[slot]);
        }
        printf("%d %d", wrong, malloc(1ul << 60) == nullptr);
    }"""
    stdout, result = run(source)
    assert (stdout, result.findings) == ("0 1", [])


@pytest.mark.parametrize(
    "source",
    [
        "int main() { for (;;) {} }",
        "long f(int n) { return n ? f(n - 1) + f(n - 1) : 1; } int main() { return f(99); }",
        "int main() { for (;;) clock(); }",
        "__global__ void k() { for (;;) __syncthreads(); } int main() { k<<<2, 64>>>(); }",
    ],
)
def test_an_interrupt_stops_a_runaway_and_the_next_program_runs(source):
    run("int main() {}")
    timer = threading.Timer(1, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        run(source, check=False)
    assert run('int main() { puts("alive"); }')[0] == "alive\n"
