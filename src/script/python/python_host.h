/* The inside of a running Python script, shared by the files that feed it. */
#pragma once

#include "model/machine/place.h"
#include "script/database/database.h"
#include "script/fields/source_text.h"
#include "script/python/interpreter.h"
#include "script/python/python_script.h"
#include "script/tracepoints/tracepoints.h"

struct python_host {
    struct consumer consumer;
    const struct interpreter *python;
    struct python_request request;
    char *path;
    bool has_started;
    const struct full_sample *full; /* the sample that a handler is being called for, or NULL */
    struct stack_reader *stacks;
    struct stack_judge *rewriter; /* NULL unless a filter rewrites stacks */
    struct source_texts sources;
    struct intern_table defined; /* the tracepoints whose constants the script has been told */
    struct database *database;   /* NULL unless the script wants rows */
    struct row_sink rows;
    struct text scratch;
};

static inline struct value *python_string(const struct python_host *host, const char *string)
{
    return string ? host->python->string(string, strlen(string)) : host->python->none();
}

/* Empties the scratch text into a string. */
static inline struct value *python_scratch(struct python_host *host)
{
    size_t length = host->scratch.length;
    text_clear(&host->scratch);
    return host->python->string(host->scratch.bytes, length);
}

/* A list of the values. */
#define PYTHON_LIST(host, ...) python_list(host, (struct value *[]){__VA_ARGS__, NULL})

static inline struct value *python_list(const struct python_host *host, struct value *const *items)
{
    struct value *list = host->python->list();
    for (; *items; items++)
        host->python->append(list, *items);
    return list;
}
