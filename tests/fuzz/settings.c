/* What users type and save. Commands are set up, and never run. */
#include "cli/invocation.h"
#include "fuzz.h"
#include "model/profile/time_ranges.h"
#include "ui/input.h"
#include "ui/keymap.h"
#include "ui/theme.h"

/* A command's name and its words, a line for each. */
void fuzz_options(const uint8_t *bytes, size_t size)
{
    char *text = fuzz_as_text(bytes, size);
    word_list words = {0};
    struct error error;
    for (char *rest = text; rest;)
        vec_push(&words, strsep(&rest, "\n"));
    vec_each (word, &words) {
        struct time_ranges ranges = {0};
        if (time_ranges_init(&ranges, *word, (struct time_range){1000, 5000000000}, &error))
            time_ranges_hold(&ranges, 2000);
        time_ranges_deinit(&ranges);
    }
    vec_push(&words, NULL);

    const struct command *command = command_named(words.items[0]);
    struct invocation invocation;
    invocation_init(&invocation, command ? command : &explore_command);
    if (!invocation_parse(&invocation, words.items + 1, &error) ||
        !settings_finish(&invocation.settings, &error))
        fuzz_touch(error.message);
    invocation_deinit(&invocation);
    vec_deinit(&words);
    free(text);
}

void fuzz_config(const uint8_t *bytes, size_t size)
{
    struct config config = {0};
    struct error error;
    config_parse(&config, "perfconfig", (const char *)bytes, size, CONFIG_PERFS, &error);
    if (config_parse(&config, "config", (const char *)bytes, size, CONFIG_OURS, &error))
        for (const struct command *const *command = commands; *command; command++) {
            struct invocation invocation;
            invocation_init(&invocation, *command);
            config_apply(&config, (*command)->name, &invocation.set, &error);
            invocation_deinit(&invocation);
        }
    else
        fuzz_require(!strncmp(error.message, "config", strlen("config")));
    config_deinit(&config);
}

/* Any name is an action. */
static const void *find_action(const char *scope, const char *name, struct error *error)
{
    static const char actions[8];
    (void)error;
    return &actions[(strlen(scope) + strlen(name)) % sizeof actions];
}

/* The same bytes as a theme and as a keymap. */
void fuzz_theme(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct theme theme = {0};
    ini_file_parse("theme", (const char *)bytes, size, theme_take_entry, &theme, &error);
    for (struct style *style = theme.styles; style < theme.styles + ROLE_COUNT; style++)
        fuzz_require(style->foreground.full < 256 && style->foreground.basic < 8 &&
                     style->background.full < 256 && style->background.basic < 8);

    struct keymap keymap = {.find_action = find_action};
    struct text name = {0};
    ini_file_parse("keymap", (const char *)bytes, size, keymap_take_entry, &keymap, &error);
    vec_each (binding, &keymap.bindings)
        text_append_key_name(&name, binding->key);
    text_deinit(&name);
    keymap_deinit(&keymap);
}
