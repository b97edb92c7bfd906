#include "cli/user_config.h"

#include "base/file.h"
#include "cli/invocation.h"

#include <ctype.h>
#include <unistd.h>

/* Equal but for letter case, and for `-` against `_`. */
static bool same_name(const char *a, const char *b)
{
    for (; *a && *b; a++, b++)
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b) &&
            !(strchr("-_", *a) && strchr("-_", *b)))
            return false;
    return *a == *b;
}

static bool is_options_section(const char *section)
{
    static const char *const sections[] = {"defaults", "buildid", "call-graph", "hist"};
    for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
        if (same_name(section, sections[i]))
            return true;
    for (const struct command *const *command = commands; *command; command++)
        if (same_name(section, (*command)->name))
            return true;
    return false;
}

static void keep_line(struct config *config, ini_entries *lines, const struct ini_entry *line)
{
    struct ini_entry *kept = vec_push(lines, *line);
    const char **strings[] = {&kept->file, &kept->section, &kept->name, &kept->value,
                              &kept->literal};
    for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
        *strings[i] = arena_string(&config->strings, *strings[i], strlen(*strings[i]));
}

static bool keep_perf_line(void *context, const struct ini_entry *line, struct error *error UNUSED)
{
    struct config *config = context;
    keep_line(config, &config->perfs, line);
    return true;
}

static bool keep_our_line(void *context, const struct ini_entry *line, struct error *error)
{
    struct config *config = context;
    if (!*line->section)
        return error_set(error, "'%s' needs a section above it, such as [defaults]", line->name);
    bool is_explorers = same_name(line->section, "ui") || same_name(line->section, "keys") ||
                        same_name(line->section, "colors");
    if (!is_explorers && !is_options_section(line->section))
        return error_set(
            error,
            "no section is called [%s]: try [defaults], [ui], [keys], [colors] or a command's name",
            line->section);
    keep_line(config, is_explorers ? &config->explorers : &config->ours, line);
    return true;
}

bool config_parse(struct config *config, const char *path, const char *bytes, size_t size,
                  enum config_owner owner, struct error *error)
{
    if (owner == CONFIG_OURS)
        return ini_file_parse(path, bytes, size, keep_our_line, config, error);
    return ini_file_parse_perfs(path, bytes, size, keep_perf_line, config, error);
}

static bool read_file(struct config *config, const char *folder, const char *name,
                      enum config_owner owner, struct error *error)
{
    char *path = xasprintf("%s%s", folder, name);
    struct stat status;
    bool fine = true;
    /* Under sudo, HOME may be another user's, whose file must not choose what root runs. */
    if (!stat(path, &status) && !S_ISCHR(status.st_mode)) {
        if (status.st_uid && status.st_uid != geteuid()) {
            complain("%s belongs to another user, so it is ignored", path);
        } else {
            size_t size;
            char *bytes = file_read_whole(path, INI_FILE_LIMIT, &size, error);
            fine = bytes && config_parse(config, path, bytes, size, owner, error);
            free(bytes);
        }
    }
    free(path);
    return fine;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool config_read(struct config *config, struct error *error)
{
    const char *home = variable("HOME");
    const char *perfs = variable("PERF_CONFIG");
    if ((perfs || home) &&
        !read_file(config, perfs ? perfs : home, perfs ? "" : "/.perfconfig", CONFIG_PERFS, error))
        complain("%s", error->message);
    const char *folder = variable("XDG_CONFIG_HOME");
    if (folder)
        return read_file(config, folder, "/perfdrill/config", CONFIG_OURS, error);
    return !home || read_file(config, home, "/.config/perfdrill/config", CONFIG_OURS, error);
}

/* COMMAND is NULL for a line of perf's, which cannot name flags. */
static const struct option_spec *find_row(const struct option_set *set, const char *command,
                                          const struct ini_entry *line, void **field)
{
    bool names_flag =
        command && (same_name(line->section, "defaults") || same_name(line->section, command));
    char *dotted = xasprintf("%s.%s", line->section, line->name);
    const struct option_spec *found = NULL;
    vec_each (group, &set->groups) {
        for (const struct option_spec *row = group->rows; !found && row->parse; row++) {
            if ((row->config && same_name(row->config, dotted)) ||
                (names_flag && row->name && same_name(row->name, line->name))) {
                found = row;
                *field = (char *)group->target + row->offset;
            }
        }
    }
    free(dotted);
    return found;
}

static bool some_command_takes(const struct ini_entry *line)
{
    bool taken = false;
    for (const struct command *const *command = commands; *command && !taken; command++) {
        struct invocation other;
        void *field;
        invocation_init(&other, *command);
        taken = find_row(&other.set, (*command)->name, line, &field);
        invocation_deinit(&other);
    }
    return taken;
}

static bool apply_line(const struct option_set *set, const char *command,
                       const struct ini_entry *line, struct error *error)
{
    void *field;
    const struct option_spec *row = find_row(set, command, line, &field);
    if (!row)
        return !command || some_command_takes(line) ||
               error_set(error, "%s:%d: [%s] has no setting called '%s'", line->file, line->line,
                         line->section, line->name);
    const char *value = line->value;
    if (row->name && !row->value) {
        bool yes;
        value = !option_bool(&yes, value, error) ? NULL : yes ? "yes" : "no";
    }
    return (value && row->parse(field, value, error)) ||
           error_prefix(error, "%s:%d: %s", line->file, line->line, line->name);
}

bool config_apply(const struct config *config, const char *name, const struct option_set *set,
                  struct error *error)
{
    vec_each (line, &config->perfs)
        if (!apply_line(set, NULL, line, error))
            complain("%s; the line is ignored", error->message);
    vec_each (line, &config->ours)
        if (!apply_line(set, name, line, error))
            return false;
    return true;
}

void config_reapply(const struct config *config, const char *name, const struct option_set *set)
{
    struct error passed_over;
    vec_each (line, &config->perfs)
        apply_line(set, NULL, line, &passed_over);
    vec_each (line, &config->ours)
        apply_line(set, name, line, &passed_over);
}

bool config_locate(const struct config *config, const char *value, struct error *error)
{
    vec_each (line, &config->ours) {
        if (line->value == value) {
            error_prefix(error, "%s:%d", line->file, line->line);
            return true;
        }
    }
    return false;
}

void config_deinit(struct config *config)
{
    vec_deinit(&config->perfs);
    vec_deinit(&config->ours);
    vec_deinit(&config->explorers);
    arena_deinit(&config->strings);
}
