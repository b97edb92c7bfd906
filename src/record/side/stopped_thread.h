/* All of a sleeping thread's registers, for which it must be stopped for a moment. Most system
 * calls then go on, but epoll_wait and a few others fail with EINTR. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

enum { MOST_REGISTERS = 64 };

/* Fills REGISTERS by perf's numbers, and returns their mask: 0 if they cannot be had. */
uint64_t stopped_thread_registers(pid_t tid, uint64_t registers[MOST_REGISTERS]);
