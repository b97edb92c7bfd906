/* The names of each architecture's system calls, and of their errors. */
#pragma once

#include "arch/arch.h"

/* Such as "openat", or else "syscall_257"; for the caller to free. ARCH may be NULL. */
char *system_call_name(const struct arch *arch, int number);
/* Such as "ENOENT", or NULL. */
const char *system_error_name(int error);
