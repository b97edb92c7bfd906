#include "record/side/stopped_thread.h"

#include "base/memory.h"

#include <elf.h>
#include <stdbool.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

/* For each word of the kernel's register set, perf's number, or -1. */
#if defined(__x86_64__)
static const int8_t perf_numbers[] = {23, 22, 21, 20, 6,  1, 19, 18, 17, 16, 0,  2,  3, 4,
                                      5,  -1, 8,  -1, -1, 7, -1, -1, -1, -1, -1, -1, -1};
#elif defined(__aarch64__)
static const int8_t perf_numbers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,
                                      12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
                                      24, 25, 26, 27, 28, 29, 30, 31, 32, -1};
#else
static const int8_t perf_numbers[] = {-1};
#endif

uint64_t stopped_thread_registers(pid_t tid, uint64_t registers[MOST_REGISTERS])
{
    uint64_t words[ARRAY_SIZE(perf_numbers)];
    struct iovec set = {words, sizeof words};
    int status = 0;
    if (ARRAY_SIZE(words) == 1 || ptrace(PTRACE_SEIZE, tid, NULL, NULL))
        return 0;
    bool has_set = !ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) &&
                   waitpid(tid, &status, __WALL) == tid &&
                   !ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &set);
    /* A signal may have stopped it first, and must still arrive. */
    long pending = WIFSTOPPED(status) && !(status >> 16) ? WSTOPSIG(status) : 0;
    ptrace(PTRACE_DETACH, tid, NULL, pending);
    uint64_t mask = 0;
    /* A 32-bit program's set is shorter. */
    for (size_t i = 0; has_set && set.iov_len == sizeof words && i < ARRAY_SIZE(words); i++) {
        if (perf_numbers[i] >= 0) {
            registers[perf_numbers[i]] = words[i];
            mask |= 1ULL << perf_numbers[i];
        }
    }
    return mask;
}
