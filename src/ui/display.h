/* Where frames go and input comes from: the terminal, or a script for tests. */
#pragma once

#include "ui/canvas.h"
#include "ui/input.h"
#include "ui/theme.h"

struct display {
    const struct display_class *class;
    int input_fd;
    int width, height;
    int loads_left;     /* how many more loads may be delivered; negative: all */
    bool holds_queries; /* their results are not to be delivered yet */
    bool awaits_idle;   /* has no more input until all tasks have finished */
    unsigned waits;     /* how often it has begun to; each time, a live recording is refreshed */
};

struct display_class {
    /* Never blocks for long. False when there is no more for now. */
    bool (*read)(struct display *display, struct input_event *input);
    void (*show)(struct display *display, const struct grid *grid);
    /* Puts TEXT on the clipboard of the machine that the user sits at. */
    void (*copy)(struct display *display, const char *text);
    void (*destroy)(struct display *display);
    /* Optional. */
    void (*set_theme)(struct display *display, const struct theme *theme);
    void (*repaint)(struct display *display);
    void (*suspend)(struct display *display);
    /* As repaint, but without clearing the screen, so that it does not flicker. */
    void (*paint_over)(struct display *display);
};

/* Takes the terminal over. Signals write to the eventfd WAKE_FD. */
struct display *terminal_create(int wake_fd, bool use_mouse, struct error *error);

/* Reads commands from the file PATH, one a line, and writes screens to standard output:
 *
 *     key NAME | type TEXT | size WIDTH HEIGHT
 *     press X Y | drag X Y | release X Y | wheel-up X Y | wheel-down X Y
 *     loads N   hold back the results of loads after the next N; -1 lets all through
 *     hold N    with 1, hold back the results of queries; with 0, let them through
 *     wait      until all tasks have finished
 *     screen    "HEIGHT CLIPBOARD", then two lines a row: its text, and its runs as ROLE:CELLS
 */
struct display *scripted_display_create(const char *path, struct error *error);
