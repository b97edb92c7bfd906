/* An open perf.data: a file, a pipe's contents or a directory. Opening reads the header and scans
 * the records once. Samples stay where they lie, in chunks that any thread can read (reader.h); all
 * other records are kept, in the order of their moments. An open recording does not change, so
 * threads may share it. */
#pragma once

#include "base/error.h"
#include "base/job.h"
#include "perfdata/features.h"
#include "perfdata/sideband.h"

#include <time.h>

/* A run of whole records, of about half a megabyte, that holds at least one sample or switch. */
struct chunk {
    uint64_t locator;
    uint32_t size;
    uint32_t sample_count;     /* a reader gives no more, and fewer only if some are malformed */
    uint64_t first_sample;     /* the sum of the earlier chunks' counts */
    uint64_t earliest, latest; /* times of its samples' moments */
};

enum damage_kind {
    DAMAGE_CUT,        /* the file ends before the header says it does */
    DAMAGE_UNFINISHED, /* the recorder never wrote the final header */
    DAMAGE_GARBAGE,    /* from OFFSET on there are no records */
    DAMAGE_MALFORMED,  /* single records or features were skipped */
};

struct damage {
    enum damage_kind kind;
    uint64_t offset;      /* where the last whole record ends */
    uint64_t bytes_lost;  /* 0 if unknown */
    const char *sentence; /* says all this, without the recording's path or a full stop */
};

struct recording_options {
    bool force;       /* read a file that belongs neither to the user nor to root */
    bool header_only; /* skip the records, where the header is not among them */
    /* Switch records can outnumber the samples. Unless a hardware trace needs them, leave them to
     * the chunks' readers, and out of the sideband and the events' counts. */
    bool leaves_switches;
    uint64_t byte_limit; /* scan about this much and no more; 0 for all */
};

struct recording {
    const char *path;         /* as given; "-" is standard input */
    const char *name;         /* for messages: the path, or "standard input" */
    time_t mtime;             /* of its first file; for a pipe, when it was opened */
    struct timespec modified; /* of its newest file; zero for a pipe */
    uint64_t size;            /* of all its files, or of what was read from a pipe */
    bool swapped, big_endian;
    bool is_pipe, is_directory, is_compressed; /* is_pipe tells the format, not the source */
    bool ordered_by_time;
    bool partial;       /* byte_limit left some of it unread */
    bool starts_midway; /* it is the later part of a live recording */
    uint64_t data_offset, data_size;

    VEC(struct event *) events;
    struct features features;
    VEC(struct chunk) chunks; /* by locator */
    uint64_t sample_count;
    uint64_t first_time, last_time; /* of the samples' moments */
    size_t sideband_count;

    uint64_t record_counts[RECORD_TYPE_COUNT];
    uint64_t unknown_records;
    uint64_t orphan_samples; /* of no known event; they are skipped */
    uint64_t lost_records;   /* the sum over LOST records */
    uint64_t lost_samples;   /* the sum over LOST_SAMPLES records, which may repeat the former */
    VEC(struct damage) damage;

    struct side_folder *side; /* NULL if it has none, and under header_only */
    const char *side_trouble; /* why the folder beside it cannot be used, or NULL */

    struct recording_store *store;
};

/* OPTIONS may be NULL. Standard input can be opened again and again, though by one thread at a
 * time: what was read of it is kept in a packed copy. */
struct recording *recording_open(const char *path, const struct recording_options *options,
                                 struct job *job, struct error *error);
void recording_close(struct recording *recording);

/* The sideband record with this rank in the order of moments. Its pointers last as long as the
 * recording. Records that only describe the file (attrs, features, rounds) are not among them. */
void recording_sideband(const struct recording *recording, size_t index, struct sideband *sideband);
/* Cheaper, for passing over records. */
uint32_t recording_sideband_type(const struct recording *recording, size_t index);
struct moment recording_sideband_moment(const struct recording *recording, size_t index);

/* The event that a sample id belongs to, or NULL. */
const struct event *recording_event_by_id(const struct recording *recording, uint64_t id);
/* Adds an event for synthesised samples, before other threads use the recording. */
struct event *recording_add_event(struct recording *recording, const char *name,
                                  const struct event_attr *attr);

/* False if a file was cut or rewritten since it was opened. Ask after reading chunks, since a
 * change in the middle of one only ends it early. */
bool recording_unchanged(const struct recording *recording, struct error *error);

/* Reads SIZE bytes at a locator, such as an AUXTRACE record's payload. Safe in any thread. */
bool recording_read(const struct recording *recording, uint64_t locator, void *bytes, size_t size,
                    struct error *error);

/* Whether perf recorded a command that it started, and not a process or CPUs that it was given. */
static inline bool recording_follows_command(const struct recording *recording)
{
    vec_each (event, &recording->events)
        if (event_flag(*event, ATTR_ENABLE_ON_EXEC))
            return true;
    return false;
}

/* A feature's bytes; none if it is absent. */
static inline struct cursor recording_feature(const struct recording *recording, enum feature which)
{
    const struct feature_section *section = &recording->features.sections[which];
    return cursor_over(section->bytes, section->size, recording->swapped);
}
