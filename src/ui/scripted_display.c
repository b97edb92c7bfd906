#include "ui/display.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { LARGEST_SIDE = 1000 };

struct scripted_display {
    struct display display;
    struct text command, clipboard;
    const char *typing; /* the rest of a `type` command */
    bool needs_frame, dumps_frame;
};

/* A byte at a time, so that poll sees whatever is still to be read. */
static bool read_command(struct scripted_display *script)
{
    char byte;
    text_clear(&script->command);
    while (read(script->display.input_fd, &byte, 1) == 1) {
        if (byte == '\n')
            return true;
        text_append_char(&script->command, byte);
    }
    return false;
}

static struct input_event run_command(struct scripted_display *script, char *argument)
{
    /* In the order of enum mouse_action. */
    static const char *const mouse_verbs[] = {"press", "drag", "release", "wheel-up", "wheel-down"};
    const char *verb = strsep(&argument, " ");
    char *rest = argument = argument ?: "";
    int x = (int)strtol(rest, &rest, 10);
    int y = (int)strtol(rest, &rest, 10);
    for (size_t i = 0; i < ARRAY_SIZE(mouse_verbs); i++)
        if (!strcmp(verb, mouse_verbs[i]))
            return (struct input_event){INPUT_MOUSE, .mouse = {i, x, y}};
    if (!strcmp(verb, "key") && key_named(argument))
        return (struct input_event){INPUT_KEY, .key = key_named(argument)};
    if (!strcmp(verb, "type")) {
        script->typing = argument;
    } else if (!strcmp(verb, "size") && MIN(x, y) > 0 && MAX(x, y) <= LARGEST_SIDE) {
        script->display.width = x;
        script->display.height = y;
    } else if (!strcmp(verb, "loads")) {
        script->display.loads_left = x;
    } else if (!strcmp(verb, "hold")) {
        script->display.holds_queries = x;
    } else if (!strcmp(verb, "wait")) {
        script->display.awaits_idle = true;
        script->display.waits++;
    } else if (!strcmp(verb, "screen")) {
        script->dumps_frame = true;
    } else {
        fatal(xasprintf("PERFDRILL_SCRIPT: cannot do '%s %s'", verb, argument));
    }
    return (struct input_event){.kind = INPUT_REDRAW};
}

static bool read_input(struct display *display, struct input_event *input)
{
    struct scripted_display *script = (struct scripted_display *)display;
    uint32_t typed = script->typing ? key_typing(&script->typing) : 0;
    if (typed) {
        *input = (struct input_event){INPUT_KEY, .key = typed};
        return true;
    }
    script->typing = NULL;
    if (script->needs_frame || poll(&(struct pollfd){display->input_fd, POLLIN, 0}, 1, 0) <= 0)
        return false;
    script->needs_frame = true;
    *input = read_command(script) ? run_command(script, (char *)text_string(&script->command))
                                  : (struct input_event){.kind = INPUT_CLOSED};
    return true;
}

static void print_roles(const struct grid *grid, int y)
{
    for (int x = 0, start = 0; x < grid->width; start = x) {
        enum role role = grid_cell(grid, x, y)->role;
        while (x < grid->width && grid_cell(grid, x, y)->role == role)
            x++;
        printf("%s:%d ", role_name(role), x - start);
    }
    putchar('\n');
}

static void show(struct display *display, const struct grid *grid)
{
    struct scripted_display *script = (struct scripted_display *)display;
    if (script->dumps_frame) {
        printf("%d %s\n", grid->height, text_string(&script->clipboard));
        for (int y = 0; y < grid->height; y++) {
            grid_print_row(grid, y, stdout);
            print_roles(grid, y);
        }
        fflush(stdout);
    }
    script->needs_frame = script->dumps_frame = false;
}

static void copy(struct display *display, const char *text)
{
    struct scripted_display *script = (struct scripted_display *)display;
    text_clear(&script->clipboard);
    text_append(&script->clipboard, text);
}

static void destroy(struct display *display)
{
    struct scripted_display *script = (struct scripted_display *)display;
    close(display->input_fd);
    text_deinit(&script->command);
    text_deinit(&script->clipboard);
    free(script);
}

struct display *scripted_display_create(const char *path, struct error *error)
{
    static const struct display_class class = {
        .read = read_input, .show = show, .copy = copy, .destroy = destroy};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_format(error, "PERFDRILL_SCRIPT: %s: %s", path, strerror(errno));
        return NULL;
    }
    struct scripted_display *script = NEW(struct scripted_display, 1);
    script->display = (struct display){&class, fd, 80, 24, .loads_left = -1};
    return &script->display;
}
