/* Prints raw records (-D), or only the ends of rounds, in step with the samples that a consumer
 * gets. */
#pragma once

#include "script/records/record_dump.h"

struct record_pacer {
    const struct input *input;
    struct raw_records *records;
    bool dumps;
    const struct raw_record *next; /* read, and not yet printed */
    struct moment last;
    const struct raw_record *passed; /* by the last step */
    struct text text;                /* for the caller to print and clear */
};

/* Without DUMP, it gives a line for each round, in the order of the file. */
void record_pacer_init(struct record_pacer *pacer, const struct input *input, enum dump_order dump);
void record_pacer_deinit(struct record_pacer *pacer);
/* Adds the text of one more record, if the one at MOMENT has not been passed yet. */
bool record_pacer_step(struct record_pacer *pacer, struct moment moment);
