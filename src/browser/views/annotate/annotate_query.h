/* The Annotate view's background work: finding the function that is asked for, and annotating it.
 */
#pragma once

#include "annotate/annotation.h"
#include "browser/kit/browser.h"

/* Kept between queries, and touched only by them. Zeroed is empty. */
struct annotate_cache {
    struct annotator annotator;
    unsigned scene_serial; /* of the rest */
    struct branches *branches;
    struct hot_places hot;
    bool has_hot;
};

/* The first that is set counts; with none, the hottest function. */
struct annotate_wish {
    int step;                /* to the next or previous function by Self, from `place` */
    const char *linked_name; /* the symbol that a stub at `place` stands for, if it was sampled */
    struct code_place place;
    function_id function;
};

struct annotate_answer {
    struct scene *scene;
    struct annotation *annotation; /* NULL if `refusal` says why */
    struct annotation *old;        /* in a diff, the same function of the old recording; or NULL */
    struct code_place place;
    function_id function; /* may be NO_ID */
    bool is_past_the_end; /* there was no function to step to */
    struct error refusal;
};

struct annotate_query {
    struct annotate_cache *cache;
    unsigned scene_serial;
    struct annotate_wish wish;
    struct annotate_options options;
    bool no_group, with_source;
    struct annotate_answer answer; /* its scene is given */
};

void annotate_query_run(struct annotate_query *query, struct job *job);
void annotate_answer_deinit(struct annotate_answer *answer);
void annotate_cache_forget_scene(struct annotate_cache *cache);
void annotate_cache_deinit(struct annotate_cache *cache);
