#include "ui/theme.h"

#include "base/memory.h"
#include "ui/shipped.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define ROLE_NAME(id, name) name,
static const char *const role_names[] = {EACH_ROLE(ROLE_NAME)};
static const char *const color_names[] = {"black", "red",     "green", "yellow",
                                          "blue",  "magenta", "cyan",  "white"};
/* In the order of enum style_flag. */
static const char *const flag_names[] = {"bold", "dim", "italic", "underline", "reverse"};

static const struct style plain = {
    {COLOR_DEFAULT, COLOR_DEFAULT}, {COLOR_DEFAULT, COLOR_DEFAULT}, 0};

const char *role_name(enum role role)
{
    return role_names[role];
}

static int position_of(const char *word, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!strcasecmp(word, names[i]))
            return (int)i;
    return -1;
}

/* The closest of the first 8 colours to one of xterm's 256. */
static int16_t nearest_basic(int color)
{
    enum { CUBE = 16, GREYS = 232, MIDDLE_GREY = 244 };
    if (color < CUBE)
        return color % 8;
    if (color >= GREYS)
        return color < MIDDLE_GREY ? 0 : 7;
    int red = (color - CUBE) / 36;
    int green = (color - CUBE) / 6 % 6;
    int blue = (color - CUBE) % 6;
    int brightest = MAX(red, MAX(green, blue));
    return (2 * red > brightest) | (2 * green > brightest) << 1 | (2 * blue > brightest) << 2;
}

static bool parse_color_number(const char *word, int16_t *color)
{
    int bright = strncasecmp(word, "bright-", 7) ? 0 : 8;
    int named = position_of(word + (bright ? 7 : 0), color_names, ARRAY_SIZE(color_names));
    char *end;
    long number = strtol(word, &end, 10);
    if (named >= 0)
        *color = named + bright;
    else if (!strcasecmp(word, "default"))
        *color = COLOR_DEFAULT;
    else if (isdigit((unsigned char)*word) && !*end && number < 256)
        *color = number;
    else
        return false;
    return true;
}

/* COLOR, or COLOR/COLOR where the second is for terminals that have only 8. */
static bool parse_color(char *word, struct color *color)
{
    char *slash = strchr(word, '/');
    if (slash)
        *slash = '\0';
    bool known = parse_color_number(word, &color->full) &&
                 parse_color_number(slash ? slash + 1 : word, &color->basic);
    if (slash)
        *slash = '/';
    color->basic = nearest_basic(color->basic);
    return known;
}

static bool parse_style(char *words, struct style *style, struct error *error)
{
    struct color *next = &style->foreground;
    bool needs_background = false;
    *style = plain;
    for (char *rest, *word = strtok_r(words, " \t,", &rest); word;
         word = strtok_r(NULL, " \t,", &rest)) {
        int flag = position_of(word, flag_names, ARRAY_SIZE(flag_names));
        if (flag >= 0) {
            style->flags |= 1U << flag;
        } else if (!strcasecmp(word, "on")) {
            next = &style->background;
            needs_background = true;
        } else if (next && parse_color(word, next)) {
            next = NULL;
            needs_background = false;
        } else {
            return error_set(error,
                             "unexpected '%s'; a style is [bold] [dim] [italic] [underline] "
                             "[reverse] [COLOR] [on COLOR], with colors by name or 0 to 255",
                             word);
        }
    }
    return !needs_background || error_set(error, "a color must follow 'on'");
}

static bool is_base(const struct ini_entry *entry)
{
    return !strcasecmp(entry->section, "theme") && !strcasecmp(entry->name, "base");
}

bool theme_take_entry(void *theme, const struct ini_entry *entry, struct error *error)
{
    if (is_base(entry))
        return shipped_parse("themes", entry->value, theme_take_entry, theme, error);
    if (strcasecmp(entry->section, "colors"))
        return error_set(error, "a theme has only 'base' under [theme], and roles under [colors]");
    int role = position_of(entry->name, role_names, ROLE_COUNT);
    if (role < 0)
        return error_set(error, "no role is called '%s'", entry->name);
    char *words = xstrdup(entry->value);
    bool parsed = parse_style(words, &((struct theme *)theme)->styles[role], error);
    free(words);
    return parsed;
}

struct theme theme_monochrome(void)
{
    struct theme theme;
    struct error error;
    for (int role = 0; role < ROLE_COUNT; role++)
        theme.styles[role] = plain;
    if (!shipped_parse("themes", "monochrome", theme_take_entry, &theme, &error))
        fatal(error.message);
    return theme;
}

static bool take_role(void *theme, const struct ini_entry *entry, struct error *error)
{
    return is_base(entry) || theme_take_entry(theme, entry, error);
}

bool theme_load(struct theme *theme, const char *name, struct error *error)
{
    struct theme loaded = theme_monochrome();
    /* The roles are read again, since they win over a base that is named after them. */
    if (!named_file_parse("themes", name, theme_take_entry, &loaded, error) ||
        !named_file_parse("themes", name, take_role, &loaded, error))
        return false;
    *theme = loaded;
    return true;
}
