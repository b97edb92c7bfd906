#include "cli/dumping.h"

#include "cli/loading.h"
#include "print/text/stats.h"
#include "script/records/record_dump.h"

#include <stdio.h>

static bool dump_input(const struct input *input, struct error *error)
{
    struct raw_records *records = raw_records_create(input->recording, true);
    struct text text = {0};
    for (const struct raw_record *raw; !ferror(stdout) && (raw = raw_records_next(records));) {
        dump_record(input, raw, &text);
        fwrite(text.bytes, 1, text.length, stdout);
        text_clear(&text);
    }
    const struct error *failure = raw_records_error(records);
    if (failure)
        *error = *failure;
    else
        print_stats(&text, input->recording, true);
    fputs(text_string(&text), stdout);
    text_deinit(&text);
    raw_records_destroy(records);
    return !failure;
}

int dump_inputs(struct settings *settings)
{
    settings_input(settings);
    vec_each (path, &settings->inputs) {
        struct error error;
        struct input *input = load_input(settings, *path, &error);
        if (!input)
            return command_failed(&error);
        load_print_header(settings, input);
        bool fine = dump_input(input, &error);
        vec_each (damage, &input->recording->damage)
            if (!settings->quiet)
                complain("%s: %s", input->name, damage->sentence);
        input_destroy(input);
        if (!fine)
            return command_failed(&error);
    }
    return STATUS_OK;
}
