/* The chain of threads that an interval had to wait for: walked back from its end, to the waker at
 * each wait that has one, and to the creator at a thread's start. */
#pragma once

#include "model/waiting/windows.h"

/* From START to END, within the life's stretch with that index. */
typedef void piece_sink(void *context, uint32_t life, size_t stretch, uint64_t start, uint64_t end);

/* Gives pieces that fill WINDOW's time exactly, the latest first. */
void critical_path_walk(const struct waits *waits, struct life_window window, piece_sink *sink,
                        void *context);
