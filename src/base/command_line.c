#include "base/command_line.h"

#include "base/escape.h"

#include <ctype.h>
#include <stdbool.h>

void command_add_word(struct text *command, const char *word)
{
    bool is_plain = *word;
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_-+=/.,:@%", *at);
    struct text escaped = {0};
    text_append_escaped(&escaped, word);
    bool is_printable = !strcmp(text_string(&escaped), word);
    text_deinit(&escaped);
    if (is_plain) {
        text_append(command, word);
        return;
    }
    /* A control character must not reach the shell's line editor as itself. */
    text_append(command, is_printable ? "'" : "$'");
    for (const char *at = word; *at; at++) {
        unsigned char byte = *at;
        /* Within single quotes, fish takes a backslash for an escape and other shells do not. */
        if (is_printable && (byte == '\'' || byte == '\\'))
            text_printf(command, "'\\%c'", byte);
        else if (!is_printable && (byte < ' ' || byte > '~' || byte == '\'' || byte == '\\'))
            text_printf(command, "\\x%02x", byte);
        else
            text_append_char(command, *at);
    }
    text_append_char(command, '\'');
}

void command_add_flag(struct text *command, const char *flag, const char *value)
{
    text_printf(command, " --%s%s", flag, value ? "=" : "");
    if (value)
        command_add_word(command, value);
}
