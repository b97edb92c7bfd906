/* Gives frames their functions, and makes the frames that were not loaded: inlined ones, those with
 * merged names, and the ends of branches. Private to the model; the caller holds the lock. */
#pragma once

#include "model/profile.h"

struct frame_key;
struct function_ranks;

/* Fills the profile's frames from the loader's keys, reading the objects' symbols in parallel. */
bool profile_name_frames(struct profile *profile, const struct frame_key *keys, size_t count,
                         struct job *job);

/* The object's latest executable mapping in its input, or NULL. */
const struct mapping *profile_code_mapping(const struct profile *profile,
                                           const struct object *object);

/* Makes function_order fast, at the price of demangling every name. Needs no lock. */
void profile_rank_functions(struct profile *profile);

/* The function's place in that order, or NO_ID if it is newer than the last ranking. */
uint32_t function_rank(const struct function_ranks *ranks, function_id function);

/* Looks up the inlined functions of every loaded frame, once. False if cancelled. */
bool profile_load_inlines(struct profile *profile, struct job *job);
/* After that, a loaded frame's inlined frames, outermost first. */
const frame_id *profile_inlined_frames(const struct profile *profile, frame_id frame,
                                       size_t *count);

/* The frame that is inlined DEPTH deep at HOST, in a function with this name. */
frame_id profile_inlined_frame(struct profile *profile, frame_id host, const char *name,
                               unsigned depth);
/* HOST as the caller of what is inlined there: its source line is that of the call. */
frame_id profile_host_frame(struct profile *profile, frame_id host);
/* The frame ID, in a function that stands for all instances of its template. */
frame_id profile_frame_without_template(struct profile *profile, frame_id id);
/* Stands in for a stack whose frames are all hidden. */
frame_id profile_hidden_frame(struct profile *profile);

/* Calls TASK in parallel with the loaded frames of each object. False if cancelled. */
bool for_frames_by_object(const struct profile *profile, struct job *job,
                          void (*task)(void *context, const frame_id *frames, size_t count),
                          void *context);
