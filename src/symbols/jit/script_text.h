/* Tells whether V8 could have named a position in a JavaScript source. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

/* Zeroed has no lines. */
struct script_text {
    char *text;
    VEC(const char *) lines;
};

/* Takes TEXT, which may be NULL. */
void script_text_init(struct script_text *script, char *text);
/* V8 points at the start of a token, or just past a returned value. Both numbers count from 1. */
bool script_text_has_position(const struct script_text *script, uint32_t line, uint32_t column);
void script_text_deinit(struct script_text *script);
