#include "symbols/data/value_path.h"

#include "symbols/names/demangle.h"

#include <ctype.h>

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] & 0x80 ||
           (text[length] && strchr("_$#~", text[length])))
        length++;
    return length;
}

/* The text after it, or NULL. */
static const char *add_step(struct value_path *path, const char *at)
{
    if (at[0] == '[' && isdigit((unsigned char)at[1])) {
        char *end;
        vec_push(&path->steps, {.index = strtoull(at + 1, &end, 10)});
        return *end == ']' ? end + 1 : NULL;
    }
    size_t mark = at[0] == '.' ? 1 : !strncmp(at, "->", 2) ? 2 : 0;
    size_t length = mark ? name_length(at + mark) : 0;
    if (!length)
        return NULL;
    /* Rust describes the fields of a tuple as __0, __1... */
    at += mark;
    vec_push(&path->steps,
             {xasprintf("%s%.*s", isdigit((unsigned char)*at) ? "__" : "", (int)length, at)});
    return at + length;
}

bool value_path_init(struct value_path *path, const char *text, struct error *error)
{
    *path = (struct value_path){0};
    const char *at = text;
    for (const char *mark = text; (mark = strstr(mark, "::")); mark += 2)
        at = mark + 2;
    if (at > text + 2)
        path->function = xstrndup(text, (size_t)(at - text) - 2);
    size_t length = name_length(at);
    path->variable = xstrndup(at, length);
    for (at = length ? at + length : NULL; at && *at;)
        at = add_step(path, at);
    return at ||
           error_set(error, "'%s' is not a variable's name, such as rows, encode::rows or job.kind",
                     text);
}

void value_path_deinit(struct value_path *path)
{
    free(path->function);
    free(path->variable);
    vec_each (step, &path->steps)
        free(step->member);
    vec_deinit(&path->steps);
}

static bool ends_with_name(const char *whole, const char *name)
{
    size_t length = strlen(whole), part = strlen(name);
    return length >= part && !strcmp(whole + length - part, name) &&
           (length == part || whole[length - part - 1] == ':' || whole[length - part - 1] == '.');
}

void drop_template_arguments(char *name)
{
    char *out = name;
    for (int depth = 0; *name; name++) {
        depth += *name == '<';
        if (!depth)
            *out++ = *name;
        depth -= *name == '>' && depth;
    }
    *out = '\0';
}

bool scope_is_function(const struct scope *scope, const char *name)
{
    char *forms[] = {xstrdup(scope->function),
                     scope->symbol_name ? demangle(scope->symbol_name) : NULL};
    bool matches = false;
    for (size_t i = 0; i < ARRAY_SIZE(forms) && forms[i]; i++) {
        matches |= ends_with_name(forms[i], name);
        drop_template_arguments(forms[i]);
        matches |= ends_with_name(forms[i], name);
        free(forms[i]);
    }
    return matches;
}

const struct variable *value_path_find(const struct value_path *path, const struct scope *scope)
{
    const struct variable *found = NULL;
    for (; scope; scope = scope->parent) {
        for (size_t i = 0; !found && i < scope->variable_count; i++)
            if (!strcmp(scope->variables[i].name, path->variable))
                found = &scope->variables[i];
        if (!scope->function || !found)
            continue;
        if (!path->function || scope_is_function(scope, path->function))
            return found;
        found = NULL;
    }
    return NULL;
}
