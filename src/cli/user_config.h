/* The user's defaults: ~/.perfconfig, and then $XDG_CONFIG_HOME/perfdrill/config. A line sets the
 * option whose row has its name in perf's configuration. In our own file, a line under [defaults]
 * or under a command's name also sets the flag that it names. [ui], [keys] and [colors]
 * belong to the explorer. */
#pragma once

#include "base/arena.h"
#include "base/ini_file.h"
#include "base/options.h"

typedef VEC(struct ini_entry) ini_entries;

enum config_owner { CONFIG_OURS, CONFIG_PERFS };

/* Zeroed is empty. */
struct config {
    ini_entries perfs, ours, explorers;
    struct arena strings;
};

/* A file that does not exist is empty. */
bool config_read(struct config *config, struct error *error);
/* Adds the lines of one file. */
bool config_parse(struct config *config, const char *path, const char *bytes, size_t size,
                  enum config_owner owner, struct error *error);
/* Sets the options of the command called NAME. A wrong value in perf's file is only a warning. */
bool config_apply(const struct config *config, const char *name, const struct option_set *set,
                  struct error *error);
/* The same once more, for another set: what is wrong has been said, and is passed over. */
void config_reapply(const struct config *config, const char *name, const struct option_set *set);
/* If VALUE is the very string of a line, puts that line's place before ERROR and is true. */
bool config_locate(const struct config *config, const char *value, struct error *error);
void config_deinit(struct config *config);
