/* The flags that `script` alone has. */
#pragma once

#include "base/options.h"
#include "script/stream/text_output.h"

struct script_options {
    struct format_options format;
    struct shown_records shown;
    bool from_first, from_previous, list_plugins, list_scripts, shows_rounds, per_event;
    bool dumps, dumps_unsorted, all_cpus;
    const char *script, *generated, *graph_functions;
    const char *trace_letters; /* for --itrace, from --call-trace and its like */
};

extern const struct option_spec script_output_rows[], script_record_rows[], script_program_rows[];
