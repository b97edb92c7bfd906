#include "arch/objdump.h"

#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns an errno value. */
static int spawn(const struct objdump_request *request, int input, int output, pid_t *child)
{
    char base[48], start[48], stop[48];
    snprintf(base, sizeof base, "--adjust-vma=%#" PRIx64, request->code->address);
    snprintf(start, sizeof start, "--start-address=%#" PRIx64, request->start);
    snprintf(stop, sizeof stop, "--stop-address=%#" PRIx64, request->stop);
    const char *words[] = {
        request->program,
        "-Dzw",
        "--insn-width=16",
        "--target=binary",
        "-m",
        request->machine,
        request->big_endian ? "-EB" : "-EL",
        base,
        start,
        stop,
        "/dev/stdin",
        request->options ? "-M" : NULL,
        request->options,
        NULL,
    };
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* It would inherit this thread's mask, and a worker blocks SIGTERM. */
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int failure =
        posix_spawnp(child, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool admits_defeat(const char *text)
{
    return !*text || *text == '.' || *text == '@' || strstr(text, "(bad)") ||
           strstr(text, "{bad}") || strcasestr(text, "undefined") || strstr(text, "illegal") ||
           strstr(text, "out of bounds");
}

/* An instruction's line is "ADDRESS:<tab>BYTES<tab>TEXT". */
static void parse_line(const struct objdump_request *request, char *line)
{
    char *at;
    uint64_t address = strtoull(line, &at, 16);
    if (at == line || strncmp(at, ":\t", 2))
        return;
    unsigned digits = 0;
    for (at += 2; *at && *at != '\t'; at++)
        digits += !!isxdigit((unsigned char)*at);
    at += strspn(at, "\t ");
    at[strcspn(at, "\n")] = '\0';
    if (!admits_defeat(at))
        request->take(request->context, address, digits / 2, at);
}

static bool read_listing(const struct objdump_request *request, int input, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return error_set(error, "cannot run %s: %s", request->program, strerror(errno));
    pid_t child;
    int failure = spawn(request, input, ends[1], &child);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return error_set(error, "cannot run %s: %s; install binutils", request->program,
                         strerror(failure));
    }
    FILE *listing = fdopen(ends[0], "r");
    if (!listing)
        out_of_memory();
    for (char line[512]; fgets(line, sizeof line, listing);)
        parse_line(request, line);
    fclose(listing);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return !status ||
           error_set(error, "%s cannot disassemble %s; install binutils-multiarch or use --objdump",
                     request->program, request->machine);
}

bool objdump_run(const struct objdump_request *request, struct error *error)
{
    int input = memfd_create("code", MFD_CLOEXEC);
    bool done = input >= 0 && file_write_all(input, request->code->bytes, request->code->size)
                    ? read_listing(request, input, error)
                    : error_set(error, "cannot hand code to objdump: %s", strerror(errno));
    if (input >= 0)
        close(input);
    return done;
}
