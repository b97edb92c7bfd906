#include "import/import.h"

#include "import/cpuprofile.h"
#include "import/folded.h"
#include "import/import_file.h"
#include "import/pprof.h"
#include "model/health/health.h"

/* The first that recognises a file reads it. */
static const struct import_format *const formats[] = {
    &pprof_format,
    &cpuprofile_format,
    &folded_format,
};

struct import {
    struct sample_source source;
    const struct import_format *format;
    struct import_file file;
    import_notes notes;
};

static bool supply(struct sample_source *source, struct builder *builder, size_t input,
                   struct job *job, struct error *error)
{
    struct import *import = (struct import *)source;
    struct importer importer = {.builder = builder,
                                .profile = builder->profile,
                                .input = builder->profile->inputs[input],
                                .index = (uint8_t)input,
                                .notes = &import->notes,
                                .job = job};
    struct text bytes = {0};
    bool whole = import_file_read(&import->file, import->format->largest, &bytes, job, error);
    if (whole) {
        job_begin_stage(job, "Reading samples", bytes.length);
        whole = import->format->read(&importer, text_string(&bytes), bytes.length, error) ||
                error_prefix(error, "%s", importer.input->name);
        importer_flush(&importer);
    }
    text_deinit(&bytes);
    return job_cancelled(job) ? error_set(error, "cancelled") : whole;
}

static void diagnose(struct sample_source *source, struct health *health)
{
    vec_each (note, &((struct import *)source)->notes)
        health_add(health, &(struct health_finding){note->label, note->problem, note->remedy,
                                                    .always_warn = true});
}

static void destroy(struct sample_source *source)
{
    struct import *import = (struct import *)source;
    import_file_deinit(&import->file);
    vec_each (note, &import->notes)
        free(note->problem);
    vec_deinit(&import->notes);
    free(import);
}

static const struct import_format *format_of(struct text *head)
{
    for (size_t i = 0; head->length && i < ARRAY_SIZE(formats); i++)
        if (formats[i]->recognises(text_string(head), head->length))
            return formats[i];
    return NULL;
}

bool import_open(const char *path, const char *name, const struct input_options *options,
                 struct input **input, struct job *job, struct error *error)
{
    *input = NULL;
    struct import_file file;
    struct text head = {0};
    import_file_init(&file, path, &head, job);
    const struct import_format *format = format_of(&head);
    text_deinit(&head);
    file.name = name ?: file.name;
    if (!format || (file.is_strangers && !options->recording.force)) {
        import_file_deinit(&file);
        return !format ||
               error_set(error, "%s: owned by neither you nor root; use -f to open it anyway",
                         file.name);
    }
    struct import *import = NEW(struct import, 1);
    *import =
        (struct import){{.supply = supply, .diagnose = diagnose, .destroy = destroy}, format, file};
    *input = input_create_imported(path, format->name, options);
    (*input)->name = (*input)->recording->name = file.name;
    vec_push(&(*input)->sources, &import->source);
    return true;
}
