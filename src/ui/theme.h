/* A theme gives each role a style. Its file has lines such as `selected = bold white on 25/blue`
 * under [colors], and may start from a shipped theme with `base = dark` under [theme]. */
#pragma once

#include "base/ini_file.h"
#include "ui/role.h"

#include <stdint.h>

enum { COLOR_DEFAULT = -1 };

enum style_flag {
    STYLE_BOLD = 1 << 0,
    STYLE_DIM = 1 << 1,
    STYLE_ITALIC = 1 << 2,
    STYLE_UNDERLINE = 1 << 3,
    STYLE_REVERSE = 1 << 4,
};

struct color {
    int16_t full;  /* of 256, or COLOR_DEFAULT */
    int16_t basic; /* of 8, likewise */
};

struct style {
    struct color foreground, background;
    unsigned flags;
};

struct theme {
    struct style styles[ROLE_COUNT];
};

/* The shipped monochrome theme, which any other is read on top of. */
struct theme theme_monochrome(void);
/* NAME as for named_file_parse. On failure THEME is unchanged. */
bool theme_load(struct theme *theme, const char *name, struct error *error);
/* Takes one line of a theme file; THEME is a `struct theme`. */
bool theme_take_entry(void *theme, const struct ini_entry *entry, struct error *error);
const char *role_name(enum role role);
