#include "base/escape.h"
#include "cli/loading.h"
#include "model/profile/used_objects.h"
#include "symbols/objects/running_kernel.h"

#include <stdio.h>

struct buildid_list_options {
    bool with_hits, kernel, kernel_maps;
};

/* Prints the line unless it has been printed. */
static void list_once(struct string_pool *printed, const struct build_id *id, const char *name)
{
    char hex[BUILD_ID_TEXT_SIZE];
    struct text line = {0};
    text_printf(&line, "%-*s ", 2 * BUILD_ID_MAX, build_id_format(id, hex));
    text_append_escaped(&line, name);
    if (string_pool_find(printed, text_string(&line)) == NO_ID) {
        string_pool_add(printed, line.bytes);
        puts(line.bytes);
    }
    text_deinit(&line);
}

static void list_objects(struct string_pool *printed, const object_list *objects)
{
    vec_each (object, objects) {
        struct build_id id = object_true_build_id(*object);
        if (object_kind(*object) != OBJECT_OTHER && object_kind(*object) != OBJECT_SUPPLIED)
            list_once(printed, &id, object_long_name(*object));
    }
}

static void list_recorded(struct string_pool *printed, const struct input *input)
{
    vec_each (entry, &input->recording->features.build_ids) {
        struct build_id id = build_id_from(entry->id, entry->size);
        struct object *object = objects_find_by_build_id(input->objects, &id);
        if (object)
            id = object_true_build_id(object);
        list_once(printed, &id, entry->path);
    }
    for (uint32_t i = 0; i < objects_count(input->objects); i++) {
        struct object *object = objects_at(input->objects, i);
        struct build_id id = object_recorded_build_id(object);
        if (id.size) {
            id = object_true_build_id(object);
            list_once(printed, &id, object_long_name(object));
        }
    }
}

static int print_kernel_id(void)
{
    char hex[BUILD_ID_TEXT_SIZE];
    struct build_id id = running_kernel_build_id();
    if (!id.size) {
        complain("/sys/kernel/notes gives no build id");
        return STATUS_FAILED;
    }
    puts(build_id_format(&id, hex));
    return STATUS_OK;
}

static int print_kernel_maps(void)
{
    struct text list = {0};
    running_kernel_list_maps(&list);
    fputs(text_string(&list), stdout);
    text_deinit(&list);
    return STATUS_OK;
}

static int run(struct settings *settings, void *context)
{
    const struct buildid_list_options *options = context;
    if (options->kernel)
        return print_kernel_id();
    if (options->kernel_maps)
        return print_kernel_maps();
    if (settings->header_only)
        return load_header_only(settings);
    if (settings->inputs.count > 1)
        return command_misused(settings, "it lists one recording at a time");
    struct error error;
    input_list inputs = {0};
    if (!load_inputs(settings, 0, &inputs, &settings->job, &error))
        return command_failed(&error);
    bool is_imported = inputs.items[0]->imported_from;
    if (!is_imported)
        load_print_header(settings, inputs.items[0]);
    struct string_pool printed = {0};
    if (!options->with_hits)
        list_recorded(&printed, inputs.items[0]);
    /* As in perf, a recording without ids is listed by its samples. */
    bool by_hits = !printed.hashes.count;
    struct loaded loaded = {0};
    object_list objects = {0};
    int status = STATUS_OK;
    if (!by_hits)
        input_destroy(inputs.items[0]);
    else if (load_profile(settings, &inputs, NEEDS_STACKS, &loaded, &settings->job, &error))
        profile_used_objects(loaded.profile, false, &objects);
    else
        status = command_failed(&error);
    if (is_imported && loaded.profile)
        load_print_headers(settings, loaded.profile);
    list_objects(&printed, &objects);
    vec_deinit(&objects);
    vec_deinit(&inputs);
    string_pool_deinit(&printed);
    loaded_abandon(&loaded);
    return status;
}

static const struct option_spec rows[] = {
    {"with-hits", 'H', NULL, "only objects that samples or their stacks touch",
     OPTION_FIELD(option_bool, struct buildid_list_options, with_hits)},
    {"kernel", 'k', NULL, "print the running kernel's build id",
     OPTION_FIELD(option_bool, struct buildid_list_options, kernel)},
    {"kernel-maps", 'm', NULL, "list the running kernel and its modules, with ids and addresses",
     OPTION_FIELD(option_bool, struct buildid_list_options, kernel_maps)},
    {0},
};

const struct command buildid_list_command = {
    .name = "buildid-list",
    .summary = "List the recording's objects and their build ids",
    .usage = "[OPTIONS]",
    .shared = SHARED_INPUT | SHARED_SYMBOLS,
    .tables = {{"List", rows}},
    .options_size = sizeof(struct buildid_list_options),
    .run = run,
};
