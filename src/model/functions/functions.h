/* Gives frames their functions, and makes the frames that were not loaded: inlined ones, those with
 * merged names, and the ends of branches. Except for profile_frame_at it is private to the
 * model, and the caller holds the profile's lock. */
#pragma once

#include "model/profile/profile.h"

/* A frame as a key: it has no padding. */
struct frame_key {
    uint64_t object, offset;
    uint32_t cpumode;
    uint16_t is_return, inferred;
};

/* Fills the profile's frames from the loader's keys, reading the objects' symbols in parallel. */
bool profile_name_frames(struct profile *profile, const struct frame_key *keys, size_t count,
                         struct job *job);

/* The object's latest executable mapping in its input, or NULL. */
const struct mapping *profile_code_mapping(const struct profile *profile,
                                           const struct object *object);

/* A frame for a place that no sample or stack need hold, such as a branch's end. Safe on any
 * thread. Equal places give equal ids, which may differ from the loaded frame's. Its function
 * may lack its label until profile_label_namesakes. */
frame_id profile_frame_at(struct profile *profile, struct object *object, uint64_t offset,
                          uint8_t cpumode);
/* The function of a symbol that no loaded frame need lie in. It too may lack its label. */
function_id profile_symbol_function(struct profile *profile, struct object *object,
                                    const struct symbol *symbol, uint8_t cpumode);
/* The frame that is inlined DEPTH deep at HOST, in that function. */
frame_id profile_inlined_frame(struct profile *profile, frame_id host,
                               const struct identity *identity, unsigned depth);
/* HOST as the caller of what is inlined there: its source line is that of the call. */
frame_id profile_host_frame(struct profile *profile, frame_id host);
/* Makes a function for each template, at the place of its costliest instance. */
void profile_merge_templates(struct profile *profile);
/* After that, the frame ID in the function that stands for all instances of its template. */
frame_id profile_frame_without_template(struct profile *profile, frame_id id);
/* A function that is no code, such as "[unsampled]". */
function_id profile_made_up_function(struct profile *profile, const char *name);
frame_id profile_made_up_frame(struct profile *profile, const char *name);
/* Stands in for the stacks of a library that no code of the user's called. */
frame_id profile_library_frame(struct profile *profile, const char *name, uint32_t object_name,
                               uint8_t cpumode);
/* Stands in for a stack whose frames are all hidden. */
frame_id profile_hidden_frame(struct profile *profile);
/* The root that stands for the callers which cut stacks lack. */
frame_id profile_cut_frame(struct profile *profile);
