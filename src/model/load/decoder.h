/* The builder's client for perf.data: decodes the samples of the inputs' recordings, and the pieces
 * of their sources, in parallel, fixes up what needs order, and merges the result. */
#pragma once

#include "model/build/builder.h"
#include "model/waiting/notes.h"

/* EVENTS holds the profile's event for each event of each recording in turn. NOTES are filled for
 * each input that has room in them. It also names the builder's frames, which can go on while the
 * workers' tables are merged. */
bool decode_recordings(struct builder *builder, const uint16_t *events, struct input_notes *notes,
                       struct job *job, struct error *error);
