/* The one way from settings to an open input or a loaded profile. This is where the layers that do
 * not know each other meet: bundles, hardware traces, plugins and warnings. */
#pragma once

#include "cli/settings.h"
#include "model/filter/selection.h"

/* Opens the recording or bundle at PATH for its records: without samples from a hardware trace, and
 * refusing another tool's profile. An unpacked bundle lasts as long as the settings. */
struct input *load_input(struct settings *settings, const char *path, struct error *error);
/* Prints what --header or --header-only asks for, if either does. */
void load_print_header(const struct settings *settings, const struct input *input);
void load_print_headers(const struct settings *settings, const struct profile *profile);
/* Does all that --header-only asks for, and returns the exit status. */
int load_header_only(struct settings *settings);

/* Zeroed is empty. */
struct loaded {
    struct profile *profile;
    uint8_t *sample_mask; /* the verdicts of --dlfilter, or NULL */
    struct selection *selection;
    bool rereads; /* queries go back to the files */
};

/* Loads every -i (or settings_input) and selects by the filter flags. NEEDS is `enum needs`: what
 * the command will ask for, beyond what the filters do. */
bool load_selection(struct settings *settings, unsigned needs, struct loaded *loaded,
                    struct error *error);
/* Says on standard error what makes the selection's numbers doubtful, or leaves it empty, unless -q
 * forbids it. */
void load_warn(const struct settings *settings, const struct selection *selection);
/* After the queries: false if a recording that they read again was cut or rewritten meanwhile. */
bool loaded_confirm(const struct loaded *loaded, struct error *error);
/* For the end of a command. Freeing a large profile takes time that exiting does not, so these free
 * only under a sanitizer. */
void loaded_abandon(struct loaded *loaded);
void input_abandon(struct input *input);

/* The same in steps, for a command that looks at the recordings before it knows its needs. */
typedef VEC(struct input *) input_list;
void input_list_deinit(input_list *inputs);
/* BYTE_LIMIT is as in recording_options. On failure the list is left empty. */
bool load_inputs(struct settings *settings, uint64_t byte_limit, input_list *inputs,
                 struct job *job, struct error *error);
/* Takes the inputs over. */
bool load_selection_of(struct settings *settings, input_list *inputs, unsigned needs,
                       struct loaded *loaded, struct error *error);
/* The same, but leaves the selection NULL. */
bool load_profile(struct settings *settings, input_list *inputs, unsigned needs,
                  struct loaded *loaded, struct job *job, struct error *error);

/* A profile that is only for its waiting model, whatever made the recording. */
struct profile *load_waits(struct settings *settings, struct error *error);

void unpacked_input_destroy(struct unpacked_input *unpacked);
