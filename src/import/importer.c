#include "import/importer.h"

#include "base/escape.h"

struct object *importer_object(struct importer *importer, const char *name, struct build_id id)
{
    struct object_identity identity = {OBJECT_SUPPLIED, name ?: UNKNOWN_NAME, id};
    /* Merged inputs share it, so that its annotation has the costs of all. In a diff, what has no
     * build id may be another build. */
    const struct profile *profile = importer->profile;
    bool is_own = profile->options.compares_builds && !id.size;
    return objects_get((is_own ? importer->input : profile->inputs[0])->objects, &identity);
}

struct import_place importer_place(struct object *object, struct supplied_function function,
                                   uint32_t line)
{
    struct supplied_line only = {supply_function(object, function), {function.file, line}};
    return (struct import_place){object, supply_place(object, NO_OFFSET, &only, 1), CPUMODE_USER};
}

struct import_place importer_nowhere(struct importer *importer)
{
    return importer_place(importer_object(importer, NULL, (struct build_id){0}),
                          (struct supplied_function){"[no stack]"}, 0);
}

struct context importer_context(struct importer *importer, const char *comm)
{
    return (struct context){.pid = -1,
                            .tid = -1,
                            .comm = profile_intern(importer->profile, comm ?: UNKNOWN_NAME),
                            .input = importer->index,
                            .stack_end = STACK_COMPLETE};
}

void importer_sample(struct importer *importer, struct bucket bucket, uint64_t time,
                     struct cost cost)
{
    struct input *input = importer->input;
    if (time) {
        input->first_time = MIN(input->first_time ?: time, time);
        input->last_time = MAX(input->last_time, time);
    }
    intern_prefetch(&importer->builder->tables.buckets, bucket_hash(bucket));
    importer->waiting[importer->waiting_count++] = (struct waiting_sample){bucket, time, cost};
    if (importer->waiting_count == ARRAY_SIZE(importer->waiting))
        importer_flush(importer);
}

void importer_flush(struct importer *importer)
{
    for (size_t i = 0; i < importer->waiting_count; i++) {
        const struct waiting_sample *sample = &importer->waiting[i];
        struct sample_row row = {sample->time, sample->cost.period, NO_LOCATOR,
                                 builder_bucket(importer->builder, sample->bucket), NO_CPU};
        builder_sample(importer->builder, row, sample->cost.samples);
    }
    importer->waiting_count = 0;
}

void importer_describe(struct importer *importer, const char *what, const char *format, ...)
{
    struct text value = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&value, format, arguments);
    va_end(arguments);
    struct text *header = &importer->input->imported_header;
    text_printf(header, "# %-14s : ", what);
    text_append_escaped(header, text_string(&value));
    text_append_char(header, '\n');
    text_deinit(&value);
}

size_t importer_mark_length(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
}
