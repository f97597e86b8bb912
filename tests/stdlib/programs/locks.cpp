#include <cstdio>
#include <mutex>
#include <stdexcept>

std::mutex guard;

bool is_free() {
    if (!guard.try_lock()) return false;
    guard.unlock();
    return true;
}

int main() {
    {
        std::lock_guard<std::mutex> held(guard);
        printf("%d", is_free());
    }
    printf("%d", is_free());
    try {
        std::scoped_lock held(guard);
        throw std::runtime_error("left early");
    } catch (const std::exception &) {
        printf("%d", is_free());
    }
    {
        std::unique_lock held(guard);
        held.unlock();
        printf("%d%d", held.owns_lock(), is_free());
        held.lock();
        printf("%d%d", held.owns_lock(), is_free());
    }
    std::recursive_mutex nested;
    std::lock_guard outer(nested), inner(nested);
    std::once_flag once;
    for (int i = 3; i < 6; i++) std::call_once(once, [](int turn) { printf(" %d", turn); }, i);
    printf(" %d\n", is_free());
}
