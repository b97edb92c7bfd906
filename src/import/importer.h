/* What a format's reader is, and what it fills the profile with. */
#pragma once

#include "model/build/builder.h"
#include "symbols/objects/supplied.h"

enum { LARGEST_IMPORT = 1 << 30, DEEPEST_IMPORTED_STACK = 1 << 20 };

/* Something doubtful in a file, for Health. */
struct import_note {
    const char *label, *remedy; /* literals */
    char *problem;
};

typedef VEC(struct import_note) import_notes;

struct importer {
    struct builder *builder;
    struct profile *profile;
    struct input *input;
    uint8_t index; /* the input's */
    import_notes *notes;
    struct job *job;
    /* Samples are added in batches, so that the cache misses of their buckets overlap. */
    size_t waiting_count;
    struct waiting_sample {
        struct bucket bucket;
        uint64_t time;
        struct cost cost;
    } waiting[16];
};

struct import_format {
    const char *name; /* goes on from "FILE holds" */
    size_t largest;   /* once unpacked */
    /* By the file's first bytes. It should know a damaged file too, so that `read` can say how. */
    bool (*recognises)(const char *head, size_t size);
    /* A NUL follows the bytes. The error gives the place and the cause, and not the file. */
    bool (*read)(struct importer *importer, const char *bytes, size_t size, struct error *error);
};

/* Code that stacks pass through. Its frames are made when they are first needed. */
struct import_place {
    struct object *object;
    uint64_t offset;
    uint8_t cpumode;
    frame_id frames[2]; /* as the sampled frame and as a caller, plus one */
    enum inference inferred;
};

/* The object of that name, whose symbols are to be supplied. NAME is NULL if the file has none. */
struct object *importer_object(struct importer *importer, const char *name, struct build_id id);
/* A place of which only the function, and perhaps a line in that function's file, is known. */
struct import_place importer_place(struct object *object, struct supplied_function function,
                                   uint32_t line);
/* Of a sample without any frame. */
struct import_place importer_nowhere(struct importer *importer);

static inline frame_id importer_frame(struct importer *importer, struct import_place *place,
                                      bool calls)
{
    if (!place->frames[calls])
        place->frames[calls] =
            1 +
            builder_frame(importer->builder, (struct frame_key){.object = (uintptr_t)place->object,
                                                                .offset = place->offset + calls,
                                                                .cpumode = place->cpumode,
                                                                .is_return = calls,
                                                                .inferred = place->inferred});
    return place->frames[calls] - 1;
}

/* That of a sample whose thread is unknown. COMM may be NULL. */
struct context importer_context(struct importer *importer, const char *comm);
void importer_sample(struct importer *importer, struct bucket bucket, uint64_t time,
                     struct cost cost);
/* Hands the builder the samples that still wait. */
void importer_flush(struct importer *importer);
/* Adds a line to what --header shows. */
void importer_describe(struct importer *importer, const char *what, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The length of UTF-8's byte-order mark at TEXT, or 0. */
size_t importer_mark_length(const char *text);
