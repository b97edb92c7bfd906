/* A pprof file's outermost message, a field at a time. protobuf-c unpacks the messages within.
 * Given the whole, it would hold all samples at once, and could not say where the file is damaged.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/vec.h"
#include "import/pprof.pb-c.h"

enum pprof_field_number {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE,
    PPROF_MAPPING,
    PPROF_LOCATION,
    PPROF_FUNCTION,
    PPROF_STRING,
    PPROF_DROPPED_FRAMES, /* a pattern; like the next, it is a string's index */
    PPROF_KEPT_FRAMES,
    PPROF_TIME,
    PPROF_DURATION,
    PPROF_PERIOD_TYPE,
    PPROF_PERIOD,
    PPROF_COMMENT,
    PPROF_DEFAULT_TYPE,
    PPROF_FIELDS,
};

/* A message, and where it lies. */
struct pprof_part {
    const void *message;
    size_t position;
};

/* The messages of one field. */
struct pprof_parts {
    VEC(struct pprof_part) list;
    struct intern_table ids; /* give indexes in the list, for those that have ids */
    /* The same, or NO_ID, for the ids below `low_ids`. Most writers count them from 1. */
    uint32_t *by_low_id;
    size_t low_ids;
};

struct pprof_string {
    const char *text;
    size_t length;
};

/* All but the samples. */
struct pprof_file {
    const uint8_t *bytes;
    size_t size;
    struct pprof_parts parts[PPROF_FIELDS];
    uint64_t numbers[PPROF_FIELDS];
    VEC(struct pprof_string) strings;
    uint64_t text_named; /* the strings' lengths, as often as they are named */
    VEC(uint64_t) comments;
    struct arena arena;
    size_t next_sample; /* where to look for it */
    struct pprof_scratch {
        char *bytes;
        size_t size, used;
        struct arena overflow;
    } scratch;
};

bool pprof_file_recognise(const char *head, size_t size);
/* It checks that every id is unique, and that every index of a string is valid. Deinit FILE even if
 * it fails. */
bool pprof_file_init(struct pprof_file *file, const char *bytes, size_t size, struct error *error);
void pprof_file_deinit(struct pprof_file *file);
/* Gives each sample in turn, valid until the next, and then a NULL message. */
bool pprof_file_next_sample(struct pprof_file *file, struct pprof_part *sample,
                            struct error *error);

bool pprof_file_search(const struct pprof_file *file, enum pprof_field_number field, uint64_t id,
                       uint32_t *index, struct error *error);

/* The index in its list of the mapping, location or function with that id. */
static inline bool pprof_file_find(const struct pprof_file *file, enum pprof_field_number field,
                                   uint64_t id, uint32_t *index, struct error *error)
{
    const struct pprof_parts *parts = &file->parts[field];
    *index = id < parts->low_ids ? parts->by_low_id[id] : NO_ID;
    return *index != NO_ID || pprof_file_search(file, field, id, index, error);
}

/* Puts the part's kind and place before the message. Returns false. */
bool pprof_blame(enum pprof_field_number field, size_t position, struct error *error);

static inline const char *pprof_string(const struct pprof_file *file, uint64_t index)
{
    return file->strings.items[index].text;
}

static inline const void *pprof_message(const struct pprof_file *file,
                                        enum pprof_field_number field, size_t index)
{
    return file->parts[field].list.items[index].message;
}
