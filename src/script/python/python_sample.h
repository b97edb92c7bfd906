/* The dictionaries that describe the present sample to a script. Their keys are perf's. */
#pragma once

#include "script/python/python_host.h"

struct value *python_callchain(struct python_host *host);
/* Takes CALLCHAIN over. */
struct value *python_sample(struct python_host *host, struct value *callchain);
