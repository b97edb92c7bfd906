#include "record/spans/spans.h"

#include "record/spans/probes.h"
#include "record/system/mapped_files.h"
#include "record/system/program.h"

static void list_files(const struct record_request *request, const target_list *targets,
                       struct string_pool *files)
{
    vec_each (target, targets)
        mapped_files_of_process(target->pid, files);
    const char *command = targets->count ? NULL : request->given->command;
    char *program = command ? program_path(command) : NULL;
    if (program)
        mapped_files_of_program(program, files);
    free(program);
}

static bool is_repeated(const struct record_request *request, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (!strcmp(request->spans[i], request->spans[index]))
            return true;
    return false;
}

static void warn_of_miscounts(const struct span_places *places)
{
    if (places->is_also_inlined)
        complain("warning: %s is inlined in places, and those calls are not timed",
                 places->function);
    if (places->loops_to_entry)
        complain("warning: %s can jump back to its first instruction, which counts as a new call",
                 places->function);
}

bool spans_prepare(const struct record_request *request, const target_list *targets,
                   const struct abilities *can, struct side_writer *side, struct text *events,
                   struct error *error)
{
    if (!request->span_count)
        return true;
    if (request->span_count > MOST_SPANS)
        return error_set(error, "more than the limit of %d functions for --span", MOST_SPANS);
    struct string_pool files = {0};
    list_files(request, targets, &files);
    bool may_probe = probes_open(can->tracefs);
    side->lacks |= may_probe ? 0 : LACKS_SPANS;
    bool sound = true;
    for (size_t i = 0; sound && i < request->span_count; i++) {
        if (is_repeated(request, i))
            continue;
        struct span_places places;
        sound = span_places_init(&places, request->spans[i], &files, request->symbols, error) &&
                (!may_probe || probes_add(&places, events, error));
        if (sound && may_probe)
            side_write_span(side, places.function);
        if (sound && !request->quiet)
            warn_of_miscounts(&places);
        span_places_deinit(&places);
    }
    string_pool_deinit(&files);
    return sound;
}
