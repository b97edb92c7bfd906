/* The functions of the module perf_trace_context. */
#pragma once

#include "script/python/python_host.h"

extern const struct context_function context_functions[];
