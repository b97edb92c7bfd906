/* The consumer that prints perf's text on standard output. */
#pragma once

#include "script/run.h"

/* The --show-*-events flags. */
struct shown_records {
    bool tasks, mmaps, switches, losses, namespaces, cgroups, bpf;
};

struct text_output {
    struct consumer consumer;
    struct formatter *formatter;
    struct shown_records shown;
    size_t batch_size;
    bool has_counter_heading;
    struct text pending;
};

/* With SHARED_STREAM someone else prints too, so nothing is held back between samples. */
void text_output_init(struct text_output *output, struct formatter *formatter,
                      struct shown_records shown, bool shared_stream);
void text_output_deinit(struct text_output *output);
