/* A sort key groups samples into rows and labels the group. One table of them serves the screen,
 * the text reports and the exports. */
#pragma once

#include "model/filter/filters.h"
#include "model/profile/sample_reader.h"

enum { MAX_SORT_KEYS = 24 };

/* With a number from 0 after it, this names one of the keys that `trace_fields` stands for. */
#define NTH_TRACE_FIELD "trace_fields:"

/* What a key's group depends on, and so which fields of key_input are set. */
enum key_level {
    KEY_CONTEXT, /* context */
    KEY_FRAME,   /* frame; only its function may matter, unless NEEDS_ADDRESSES */
    KEY_SAMPLE,  /* context, bucket and sample; with NEEDS_RECORD also record */
    KEY_BRANCH,  /* context and branch */
};

struct branch_edge;

struct key_input {
    const struct context *context;
    frame_id frame;
    bucket_id bucket;
    sample_index sample;
    const struct full_sample *record; /* NULL for a synthesised sample */
    const struct branch_edge *branch;
};

struct sort_key {
    const char *name;  /* as given to --sort */
    const char *alias; /* or NULL */
    const char *heading;
    const char *help;
    enum key_level level;
    unsigned needs;  /* enum needs */
    bool is_numeric; /* aligned to the right */
    /* Equal numbers share a row. One thread at a time calls it; a sample's group is kept. */
    uint64_t (*group)(const struct sort_key *key, struct profile *profile,
                      const struct key_input *input);
    /* Not escaped, not padded. The symbol key's has no `[.] `: see cpumode_letter. Any thread. */
    void (*label)(const struct sort_key *key, const struct profile *profile, uint64_t group,
                  struct text *out);
    /* Optional: how groups are ordered. The default is by label, or by number if is_numeric. */
    int (*order)(const struct sort_key *key, const struct profile *profile, uint64_t a, uint64_t b);
    const void *data;            /* the key's own */
    bool is_never_cut;           /* on a narrow screen, since its start alone tells no rows apart */
    bool is_summed;              /* a row shows its group times its samples */
    bool settles_function;       /* a row's costliest function may stand for it */
    bool is_function_and_offset; /* the halves of its group, and its order too */
    /* For a KEY_SAMPLE, in place of `group`: the groups of all samples, which the key works out at
     * once and keeps in the profile. NULL if cancelled. */
    const uint32_t *(*column)(const struct sort_key *key, struct profile *profile, struct job *job);
};

/* All that the keys need, as enum needs. */
unsigned sort_keys_needs(const struct sort_key *const *keys, size_t count);
int sort_key_order(const struct sort_key *key, const struct profile *profile, uint64_t a,
                   uint64_t b);

/* A label function for keys whose group is a string id from profile_intern. */
void label_string(const struct sort_key *key, const struct profile *profile, uint64_t group,
                  struct text *out);
/* ...and for keys whose group is the number to show. */
void label_number(const struct sort_key *key, const struct profile *profile, uint64_t group,
                  struct text *out);
