#include "record/side/side_window.h"

#include "perfdata/side_format.h"

#include <endian.h>
#include <errno.h>
#include <signal.h>

enum { NOTE_HEADER_SIZE = 2 * sizeof(uint32_t) };

/* Of a command or a snapshot, which a later one of the same kind and task supersedes. */
struct dated_note {
    const uint8_t *bytes;
    size_t size, time_offset; /* the latter is 0 for other notes */
    uint64_t time;
    uint32_t key[2]; /* the kind, and the task */
};

static bool next_note(struct cursor *in, struct dated_note *note)
{
    if (!cursor_left(in))
        return false;
    *note = (struct dated_note){.bytes = in->at, .key = {cursor_u32(in)}};
    uint32_t size = cursor_u32(in);
    struct cursor fields = cursor_over(cursor_bytes(in, size), size, in->swapped);
    note->size = NOTE_HEADER_SIZE + size;
    if (note->key[0] == SIDE_SNAPSHOT)
        cursor_u32(&fields);
    if (note->key[0] == SIDE_SNAPSHOT || note->key[0] == SIDE_COMMAND) {
        note->key[1] = cursor_u32(&fields);
        note->time_offset = NOTE_HEADER_SIZE + cursor_position(&fields);
        note->time = cursor_u64(&fields);
    }
    return true;
}

static bool is_gone(uint32_t task)
{
    return kill((pid_t)task, 0) && errno == ESRCH;
}

static void copy_since(const struct text *notes, uint64_t since, bool is_window, struct text *out)
{
    struct intern_table tasks = {0};
    VEC(const uint8_t *) last = {0}; /* of each task's notes before SINCE */
    struct dated_note note;
    if (!notes->length)
        return;
    struct cursor all = cursor_over(notes->bytes, notes->length, HOST_BIG_ENDIAN);
    for (struct cursor in = all; next_note(&in, &note);) {
        if (!note.time_offset || note.time >= since)
            continue;
        uint32_t id = intern(&tasks, note.key, sizeof note.key);
        *(id == last.count ? vec_push(&last, NULL) : &last.items[id]) = note.bytes;
    }
    for (struct cursor in = all; next_note(&in, &note);) {
        bool is_old = note.time_offset && note.time < since;
        if (is_old && (last.items[intern(&tasks, note.key, sizeof note.key)] != note.bytes ||
                       (!is_window && is_gone(note.key[1]))))
            continue;
        text_append_bytes(out, note.bytes, note.size);
        uint64_t time = htole64(note.key[0] == SIDE_SNAPSHOT ? since : 0);
        if (is_old && is_window)
            memcpy(out->bytes + out->length - note.size + note.time_offset, &time, sizeof time);
    }
    intern_deinit(&tasks);
    vec_deinit(&last);
}

void side_writer_window(const struct side_writer *writer, uint64_t since, uint64_t until,
                        struct text *out)
{
    struct side_writer outcome = {.lacks = writer->lacks};
    if (writer->start_time) {
        outcome.start_time = MAX(writer->start_time, since);
        outcome.end_time = MAX(outcome.start_time, until);
    }
    copy_since(&writer->notes, since, true, out);
    side_write_outcome(&outcome, out);
}

void side_writer_forget(struct side_writer *writer, uint64_t since)
{
    struct text kept = {0};
    copy_since(&writer->notes, since, false, &kept);
    text_deinit(&writer->notes);
    writer->notes = kept;
}
