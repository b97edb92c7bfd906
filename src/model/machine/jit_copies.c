#include "model/machine/jit_copies.h"

#include "base/file.h"
#include "model/machine/input.h"
#include "perfdata/side_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

static bool copy_file(const char *from, const char *to, struct error *error)
{
    struct stat status;
    int in = file_open_regular(from, &status);
    int out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    ssize_t sent = out < 0 ? -1 : 1;
    for (off_t at = 0; sent > 0 && at < status.st_size;)
        sent = sendfile(out, in, &at, (size_t)(status.st_size - at));
    if (sent < 0)
        error_format(error, "cannot copy %s to %s: %s", from, to, strerror(errno));
    if (in >= 0)
        close(in);
    if (out >= 0)
        close(out);
    return sent >= 0;
}

/* The copy bears the recorded process id, which within a container was another. */
static bool keep_file_of(struct object *object, const char *recording, struct error *error)
{
    const struct object_status *status = object_status(object);
    const char *pid = strrchr(object_long_name(object), '-');
    if (status->state != OBJECT_FINE || !status->path || !pid)
        return true;
    bool is_dump = !strncmp(basename(status->path), "jit-", strlen("jit-"));
    char *copy = xasprintf("%s" SIDE_SUFFIX "/%s-%ld.%s", recording, is_dump ? "jit" : "perf",
                           strtol(pid + 1, NULL, 10), is_dump ? "dump" : "map");
    bool kept = !access(copy, F_OK) || copy_file(status->path, copy, error);
    free(copy);
    return kept;
}

bool jit_copies_keep(const char *path, struct job *job, struct error *error)
{
    struct input *input =
        input_open(path, &(struct input_options){.recording.leaves_switches = true}, job, error);
    bool kept = input;
    for (uint32_t id = 0; kept && id < objects_count(input->objects); id++)
        if (object_kind(objects_at(input->objects, id)) == OBJECT_JIT)
            kept = keep_file_of(objects_at(input->objects, id), path, error);
    input_destroy(input);
    return kept;
}
