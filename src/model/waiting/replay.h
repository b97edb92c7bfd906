/* Works out an input's waits, by giving its notes and task records to a tracker in time order. */
#pragma once

#include "model/waiting/tracker.h"

/* It empties the notes as it goes, to make room for the stretches. SITES is as for tracker_finish.
 * If JOB is cancelled, the result is only good to destroy. */
struct waits *replay_notes(struct profile *profile, size_t index, struct input_notes *notes,
                           struct stack_facts *facts, struct intern_table *sites, struct job *job);
