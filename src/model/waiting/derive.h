/* The builder's client for waiting: adds the events `wall`, `waiting`, `critical-path` and
 * `wakers`, as far as an input's notes hold them. */
#pragma once

#include "model/build/builder.h"
#include "model/waiting/notes.h"

/* In the builder's second stage. False if cancelled. */
bool derive_waits(struct builder *builder, size_t input, struct input_notes *notes,
                  struct job *job);
