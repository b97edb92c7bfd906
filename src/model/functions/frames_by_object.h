/* Shares the loaded frames out among threads, an object each. Private to the model. */
#pragma once

#include "model/profile/profile.h"

/* Calls TASK in parallel with the loaded frames of each object. False if cancelled. */
bool for_frames_by_object(const struct profile *profile, struct job *job,
                          void (*task)(void *context, const frame_id *frames, size_t count),
                          void *context);
