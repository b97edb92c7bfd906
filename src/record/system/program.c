#include "record/system/program.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool program_output(const char *const *words, struct text *out)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child;
    int status = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char block[4096];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(ends[0], block, sizeof block))) > 0;)
        text_append_bytes(out, block, (size_t)size);
    close(ends[0]);
    if (!status)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return !status;
}

char *program_path(const char *name)
{
    if (strchr(name, '/'))
        return realpath(name, NULL);
    for (const char *at = getenv("PATH") ?: "/bin:/usr/bin";; at++) {
        int length = (int)strcspn(at, ":");
        char *path = xasprintf("%.*s%s%s", length, at, length ? "/" : "", name);
        struct stat status;
        bool runs = !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
        char *found = runs ? realpath(path, NULL) : NULL;
        free(path);
        at += length;
        if (found || !*at)
            return found;
    }
}
