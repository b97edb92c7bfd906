#include "script/stream/event_files.h"

#include "base/escape.h"
#include "base/string_pool.h"

#include <inttypes.h>

enum { LONGEST_EVENT_NAME = 160 };

struct event_file {
    struct output_file file;
    uint64_t samples, bytes;
};

static char *path_for(const char *input_path, const struct event *event)
{
    struct text path = {0};
    text_printf(&path, "%s.", strcmp(input_path, "-") ? input_path : "perf.data");
    size_t start = path.length;
    text_append_escaped_bytes(&path, event->name, strnlen(event->name, LONGEST_EVENT_NAME));
    for (size_t i = start; i < path.length; i++)
        if (path.bytes[i] == '/')
            path.bytes[i] = '_';
    text_append(&path, ".dump");
    return text_take(&path);
}

bool event_files_init(struct event_files *files, const struct recording *recording,
                      const char *input_path, struct error *error)
{
    struct string_pool paths = {0};
    struct intern_table opened = {0};
    bool fine = true;
    *files = (struct event_files){0};
    for (size_t i = 0; fine && i < recording->events.count; i++) {
        char *path = path_for(input_path, recording->events.items[i]);
        uint32_t index = intern_u64(&opened, string_pool_add(&paths, path));
        struct output_file file;
        vec_push(&files->by_event, index);
        if (index == files->list.count &&
            (fine = output_file_init(&file, path, OUTPUT_REPLACE, error)))
            vec_push(&files->list, {file});
        free(path);
    }
    intern_deinit(&opened);
    string_pool_deinit(&paths);
    return fine;
}

void event_files_write(struct event_files *files, const struct event *event, struct text *sample)
{
    struct event_file *own = &files->list.items[files->by_event.items[event->index]];
    own->samples++;
    own->bytes += fwrite(text_string(sample), 1, sample->length, own->file.stream);
}

bool event_files_commit(struct event_files *files, bool quiet, struct error *error)
{
    vec_each (own, &files->list) {
        if (!output_file_commit(&own->file, error))
            return false;
        if (!quiet)
            complain("wrote %.3f MB to %s (%" PRIu64 " samples)", (double)own->bytes / (1 << 20),
                     own->file.path, own->samples);
    }
    return true;
}

void event_files_deinit(struct event_files *files)
{
    vec_each (own, &files->list)
        output_file_deinit(&own->file);
    vec_deinit(&files->list);
    vec_deinit(&files->by_event);
}
