// There are no host threads. Textbooks' shared headers wrap these calls for programs that never make
// them, so they are declared, and a program is refused only if it can reach one.
#pragma once

typedef unsigned long pthread_t;
struct pthread_attr_t { long opaque[7]; };
struct pthread_mutex_t { long opaque[5]; };
struct pthread_cond_t { long opaque[6]; };
struct pthread_barrier_t { long opaque[4]; };
#define PTHREAD_MUTEX_INITIALIZER {}
#define PTHREAD_COND_INITIALIZER {}
enum { PTHREAD_CREATE_JOINABLE, PTHREAD_CREATE_DETACHED };

__host__ int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument);
__host__ int pthread_join(pthread_t thread, void **result);
__host__ int pthread_detach(pthread_t thread);
__host__ int pthread_cancel(pthread_t thread);
[[noreturn]] __host__ void pthread_exit(void *result);
__host__ pthread_t pthread_self();

__host__ int pthread_attr_init(pthread_attr_t *attributes);
__host__ int pthread_attr_setdetachstate(pthread_attr_t *attributes, int state);
__host__ int pthread_attr_destroy(pthread_attr_t *attributes);

__host__ int pthread_mutex_init(pthread_mutex_t *mutex, const void *attributes);
__host__ int pthread_mutex_lock(pthread_mutex_t *mutex);
__host__ int pthread_mutex_unlock(pthread_mutex_t *mutex);
__host__ int pthread_mutex_destroy(pthread_mutex_t *mutex);

__host__ int pthread_cond_init(pthread_cond_t *condition, const void *attributes);
__host__ int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);
__host__ int pthread_cond_signal(pthread_cond_t *condition);
__host__ int pthread_cond_broadcast(pthread_cond_t *condition);
__host__ int pthread_cond_destroy(pthread_cond_t *condition);

__host__ int pthread_barrier_init(pthread_barrier_t *barrier, const void *attributes, unsigned count);
__host__ int pthread_barrier_wait(pthread_barrier_t *barrier);
__host__ int pthread_barrier_destroy(pthread_barrier_t *barrier);
