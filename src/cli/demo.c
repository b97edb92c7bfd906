/* `perfdrill demo` opens a recording that ships with its binary and source. */
#include "cli/invocation.h"

#include <unistd.h>

static const struct demo {
    const char *name;
    const char *recording;
} demos[] = {
    {"service", "perf.data"},
    {"branches", "synthetic.data"},
};

/* The installed copy, or else the one in the source tree that this program was built from. */
static char *find_folder(const struct demo *demo)
{
    static const char *const homes[] = {PKGDATADIR, SOURCE_DIR};
    for (size_t i = 0; i < ARRAY_SIZE(homes); i++) {
        char *folder = xasprintf("%s/demo/%s", homes[i], demo->name);
        if (!access(folder, X_OK))
            return folder;
        free(folder);
    }
    return NULL;
}

static const struct demo *demo_named(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(demos); i++)
        if (!strcmp(demos[i].name, name))
            return &demos[i];
    return NULL;
}

static int run(struct settings *settings, void *options UNUSED)
{
    const char *const *rest = settings->operands.items;
    size_t count = settings->operands.count;
    size_t used = 0;
    const struct demo *demo = count ? demo_named(rest[0]) : NULL;
    used += demo != NULL;
    demo = demo ?: &demos[0];
    const struct command *command = used < count ? command_named(rest[used]) : NULL;
    if (command && command->shared & SHARED_INPUT)
        used++;
    else if (used < count && rest[used][0] != '-')
        return command_misused(settings, "there is no demo '%s'; try service or branches",
                               rest[used]);
    char *folder = find_folder(demo);
    if (!folder) {
        complain("the demo is not in %s/demo; install perfdrill again", PKGDATADIR);
        return STATUS_FAILED;
    }
    char *recording = xasprintf("%s/%s", folder, demo->recording);
    const char *opening[] = {"--force", "--input", recording, "--symfs", folder};
    word_list words = {0};
    for (size_t i = 0; i < ARRAY_SIZE(opening); i++)
        vec_push(&words, opening[i]);
    while (used < count)
        vec_push(&words, rest[used++]);
    vec_push(&words, NULL);
    int status = command_hand_over(settings, command ?: &report_command, words.items);
    vec_deinit(&words);
    free(recording);
    free(folder);
    return status;
}

const struct command demo_command = {
    .name = "demo",
    .summary = "Open a recording that comes with perfdrill",
    .usage = "[service | branches] [COMMAND] [OPTIONS]",
    .description = "service, the default, is a real recording of a small program with callchains. "
                   "branches is synthetic: it shows the IPC and branch columns without LBR "
                   "hardware. COMMAND and OPTIONS are those of report, annotate, script or export.",
    .stop_at_operand = true,
    .pass_unknown = true,
    .max_operands = UINT32_MAX,
    .run = run,
};
