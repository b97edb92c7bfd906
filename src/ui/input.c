#include "ui/input.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <wchar.h>

/* The first name of a key is the one shown. */
static const struct {
    const char *name;
    uint32_t key;
} names[] = {
    {"Up", INPUT_KEY_UP},
    {"Down", INPUT_KEY_DOWN},
    {"Left", INPUT_KEY_LEFT},
    {"Right", INPUT_KEY_RIGHT},
    {"PgUp", INPUT_KEY_PAGE_UP},
    {"PageUp", INPUT_KEY_PAGE_UP},
    {"PgDn", INPUT_KEY_PAGE_DOWN},
    {"PageDown", INPUT_KEY_PAGE_DOWN},
    {"Home", INPUT_KEY_HOME},
    {"End", INPUT_KEY_END},
    {"Insert", INPUT_KEY_INSERT},
    {"Delete", INPUT_KEY_DELETE},
    {"Backspace", INPUT_KEY_BACKSPACE},
    {"Enter", INPUT_KEY_ENTER},
    {"Return", INPUT_KEY_ENTER},
    {"Esc", INPUT_KEY_ESCAPE},
    {"Escape", INPUT_KEY_ESCAPE},
    {"Tab", INPUT_KEY_TAB},
    {"Shift-Tab", INPUT_KEY_SHIFT_TAB},
    {"Shift-Left", INPUT_KEY_SHIFT_LEFT},
    {"Shift-Right", INPUT_KEY_SHIFT_RIGHT},
    {"Space", ' '},
    {"Semicolon", ';'}, /* would start a comment */
    {"F1", INPUT_KEY_F1},
    {"F2", INPUT_KEY_F1 + 1},
    {"F3", INPUT_KEY_F1 + 2},
    {"F4", INPUT_KEY_F1 + 3},
    {"F5", INPUT_KEY_F1 + 4},
    {"F6", INPUT_KEY_F1 + 5},
    {"F7", INPUT_KEY_F1 + 6},
    {"F8", INPUT_KEY_F1 + 7},
    {"F9", INPUT_KEY_F1 + 8},
    {"F10", INPUT_KEY_F1 + 9},
    {"F11", INPUT_KEY_F1 + 10},
    {"F12", INPUT_KEY_F12},
};

uint32_t key_typing(const char **text)
{
    wchar_t key = 0;
    locale_t previous = use_utf8();
    size_t length = mbrtowc(&key, *text, strnlen(*text, MB_LEN_MAX), &(mbstate_t){0});
    uselocale(previous);
    if (length > MB_LEN_MAX)
        return 0;
    *text += length;
    return (uint32_t)key;
}

void text_append_key_text(struct text *text, uint32_t key)
{
    char bytes[MB_LEN_MAX];
    locale_t previous = use_utf8();
    size_t length = wcrtomb(bytes, (wchar_t)key, &(mbstate_t){0});
    uselocale(previous);
    if (length <= sizeof bytes)
        text_append_bytes(text, bytes, length);
}

bool key_is_text(uint32_t key)
{
    return key >= ' ' && key != INPUT_KEY_BACKSPACE && key < INPUT_KEY_UP;
}

uint32_t key_named(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (!strcasecmp(name, names[i].name))
            return names[i].key;
    if (!strncasecmp(name, "Ctrl-", 5) && isalpha((unsigned char)name[5]) && !name[6])
        return INPUT_KEY_CONTROL(name[5]);
    uint32_t key = key_typing(&name);
    return !*name && key_is_text(key) ? key : 0;
}

void text_append_key_name(struct text *text, uint32_t key)
{
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        if (names[i].key == key) {
            text_append(text, names[i].name);
            return;
        }
    }
    if (key < ' ')
        text_printf(text, "Ctrl-%c", '@' + key);
    else
        text_append_key_text(text, key);
}
