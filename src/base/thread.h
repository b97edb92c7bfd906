/* Threads that can handle the signal of their own stack's overflow, so that the cleanups still
 * run. The handler must be installed with SA_ONSTACK. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* As pthread_create. The thread starts on another CPU, and may then run on any. It blocks SIGTERM
 * and SIGHUP, as will a program that it starts. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
/* For the main thread. */
void thread_add_signal_stack(void);
