/* For slow work that starts deep inside a query, such as a download, and must still show its
 * progress and be cancelled. */
#pragma once

#include "base/job.h"

/* The job that this thread is working for, or NULL. job_parallel sets it for its tasks. */
extern _Thread_local struct job *job_of_thread;
