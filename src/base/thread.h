/* Threads that can handle the signal of their own stack's overflow, so that the cleanups still
 * run. The handler must be installed with SA_ONSTACK. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* As pthread_create, with the default attributes. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
/* For the main thread. */
void thread_add_signal_stack(void);
