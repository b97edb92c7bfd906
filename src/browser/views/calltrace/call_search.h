/* Looks through a call trace in the background, for the next call of a function. */
#pragma once

#include "browser/kit/scene.h"
#include "trace/call_reader.h"

struct call_search {
    const struct call_index *index;
    struct scene *scene;
    function_id function; /* or NO_ID, to go by the pattern */
    char *pattern;        /* or NULL, for any call */
    uint32_t thread;      /* where to start; it goes on through the other threads, and around */
    uint64_t position;

    uint8_t *shown_threads; /* those with samples in the scene; NULL if there are no filters */
    bool found;
    struct call_row row; /* in a shown thread, and within the scene's time range */
};

/* Fills in the last three members. */
void call_search_run(struct call_search *search, struct job *job);
