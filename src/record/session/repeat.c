#include "record/session/repeat.h"

#include "perfdata/side_format.h"
#include "record/session/run.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>

#define UNFINISHED "unfinished"

static int is_foreign(const struct dirent *entry)
{
    static const char *const ours[] = {".",
                                       "..",
                                       UNFINISHED,
                                       (UNFINISHED SIDE_SUFFIX),
                                       "run-[0-9][0-9][0-9].data",
                                       ("run-[0-9][0-9][0-9].data" SIDE_SUFFIX)};
    for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
        if (!fnmatch(ours[i], entry->d_name, 0))
            return false;
    return true;
}

/* Only a set of runs is ours to replace. */
static bool check_replaceable(const char *folder, struct error *error)
{
    struct dirent **foreign = NULL;
    int count = scandir(folder, &foreign, is_foreign, alphasort);
    if (count < 0)
        return errno == ENOENT ||
               error_set(error, "cannot keep the runs in %s: %s; name another folder with -o",
                         folder, strerror(errno));
    if (count)
        error_format(error, "%s holds %s, which is no run of --repeat; name another folder with -o",
                     folder, foreign[0]->d_name);
    for (int i = 0; i < count; i++)
        free(foreign[i]);
    free(foreign);
    return !count;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
                        struct FTW *place UNUSED)
{
    return remove(path);
}

static bool has_entries(const char *folder)
{
    DIR *entries = opendir(folder);
    bool has = false;
    for (const struct dirent *entry; entries && !has && (entry = readdir(entries));)
        has = strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
    if (entries)
        closedir(entries);
    return has;
}

static bool make_folder(const char *folder, struct error *error)
{
    char *old = xasprintf("%s.old", folder);
    bool is_used = has_entries(folder);
    bool made = check_replaceable(folder, error) && (!is_used || check_replaceable(old, error));
    if (made && is_used)
        nftw(old, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    if (made && ((is_used && rename(folder, old)) || (mkdir(folder, 0777) && errno != EEXIST)))
        made = error_set(error, "cannot keep the runs in %s: %s", folder, strerror(errno));
    free(old);
    return made;
}

/* perf heeds the last of two outputs. */
static bool record_into(const char *path, const struct record_request *request,
                        struct record_result *result, struct error *error)
{
    const struct perf_words *given = request->given;
    char *flag = xasprintf("--output=%s", path);
    VEC(const char *) words = {0};
    for (size_t i = 0; i < given->count; i++) {
        if (i == given->flag_words)
            vec_push(&words, flag);
        vec_push(&words, given->words[i]);
    }
    struct perf_words changed;
    perf_words_init(&changed, words.items, words.count);
    struct record_request one = *request;
    one.given = &changed;
    bool recorded = record_run(&one, result, error);
    if (recorded)
        outputs_deinit(&result->outputs);
    perf_words_deinit(&changed);
    vec_deinit(&words);
    free(flag);
    return recorded;
}

static void rename_recording(const char *from, const char *to)
{
    char *sides[] = {xasprintf("%s" SIDE_SUFFIX, from), xasprintf("%s" SIDE_SUFFIX, to)};
    if (!rename(from, to))
        rename(sides[0], sides[1]);
    free(sides[0]);
    free(sides[1]);
}

/* Each run joins the set only when it is whole, so that no way of ending spoils the set. */
static bool record_runs(const char *folder, const struct record_request *request, unsigned count,
                        struct record_result *result, struct error *error)
{
    struct outputs set = {0};
    struct record_request each = *request;
    char *draft = xasprintf("%s/" UNFINISHED, folder);
    bool recorded = true;
    for (unsigned run = 1; run <= count; run++, each.is_repeated = true) {
        if (!request->quiet)
            complain("run %u of %u", run, count);
        if (!(recorded = record_into(draft, &each, result, error)))
            break;
        if (result->status || result->was_interrupted) {
            complain("run %u %s; it is %s, outside the set of %u", run,
                     result->was_interrupted ? "was interrupted" : "failed", draft, run - 1);
            break;
        }
        rename_recording(draft,
                         *vec_push(&set.written, xasprintf("%s/run-%03u.data", folder, run)));
    }
    if (!set.written.count)
        vec_push(&set.written, xstrdup(draft));
    result->outputs = set;
    if (!recorded)
        outputs_deinit(&result->outputs);
    free(draft);
    return recorded;
}

bool record_repeat_check(const struct record_request *request, unsigned count, struct error *error)
{
    if (count > MOST_REPEATS)
        return error_set(error, "--repeat takes a number from 1 to %d", MOST_REPEATS);
    if (!request->given->command)
        return error_set(error, "--repeat needs a command that ends each run, as in `-p PID -- "
                                "sleep 10`");
    vec_each (flag, &request->given->flags)
        if (perf_flag_is(flag, "", "switch-output timestamp-filename") &&
            !perf_flag_is(flag, "", "timestamp"))
            return error_set(error, "--repeat writes one file a run; leave out %s", flag->word);
    return true;
}

bool record_repeat(const struct record_request *request, unsigned count,
                   struct record_result *result, struct error *error)
{
    bool is_named = perf_words_find(request->given, "o", "output");
    char *folder = xstrdup(is_named ? record_output(request) : "perf.runs");
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
        folder[--length] = 0;
    bool recorded =
        make_folder(folder, error) && record_runs(folder, request, count, result, error);
    if (recorded && !request->quiet && result->outputs.written.count == count)
        complain("the runs are in %s; compare two sets with `perfdrill diff --old SET --new SET`",
                 folder);
    free(folder);
    return recorded;
}
