/* The fields that start a line: who, when and which event. */
#pragma once

#include "script/fields/sample_line.h"

field_appender append_comm, append_pid, append_tid, append_cpu, append_misc, append_time_of_day,
    append_time, append_period, append_event;
