/* Escaped text (base/escape.h) as a value of other languages. */
#pragma once

#include "base/text.h"

/* With its quotes. */
void text_append_json(struct text *out, const char *escaped);
/* Quoted where needed. What a spreadsheet would take for a formula gets an apostrophe first. */
void text_append_csv(struct text *out, const char *escaped);
void text_append_xml(struct text *out, const char *escaped, size_t length);
/* As code, in a cell of a table, so that nothing in it is markup, a link or a mention. */
void text_append_markdown(struct text *out, const char *escaped);
/* One frame of a folded stack: the separator `;` becomes `:`. */
void text_append_folded(struct text *out, const char *escaped);
