/* The lists that filters take: names, and numbers or ranges of them, apart by commas. */
#pragma once

#include "base/error.h"
#include "base/string_pool.h"
#include "base/vec.h"

struct number_range {
    int64_t first, last;
};

struct number_list {
    VEC(struct number_range) ranges;
};

/* Deinit it whether or not this succeeds. */
bool number_list_init(struct number_list *list, const char *text, struct error *error);
bool number_list_has(const struct number_list *list, int64_t number);
void number_list_deinit(struct number_list *list);

/* TEXT with each `file://PATH` replaced by that file's lines, for the caller to free; or NULL. */
char *name_list_read_files(const char *text, struct error *error);
/* Adds each name of the list. A C++ name with commas in it is added whole too. */
void name_list_add(struct string_pool *names, const char *text);
