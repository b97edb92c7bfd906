/* The event loop. It sleeps in poll until there is input, a task has ended, or progress is due on
 * screen; handles all the input that has piled up; and then draws one frame. */
#pragma once

#include "ui/display.h"
#include "ui/task.h"

struct loop {
    struct display *display;
    struct task_queue *queries; /* short: the loop waits a moment for them before drawing */
    struct task_queue *loads;   /* long, and beside the queries */
    struct grid grid;
    int wake_fd;
    bool quit;
};

struct loop_handler {
    void (*input)(void *context, const struct input_event *input);
    void (*draw)(void *context, struct canvas canvas);
};

/* Opens the terminal, or the script that PERFDRILL_SCRIPT names. Deinit it either way. */
bool loop_init(struct loop *loop, unsigned workers, bool use_mouse, struct error *error);
/* Returns when `quit` is set or the display is gone. */
void loop_run(struct loop *loop, const struct loop_handler *handler, void *context);
/* Delivers the queries that end by DEADLINE, as monotonic_ms counts. */
void loop_await_queries(struct loop *loop, int64_t deadline);
/* Gives the terminal back and cancels all tasks. False if one still runs a moment later. */
bool loop_stop(struct loop *loop);
void loop_deinit(struct loop *loop);
bool loop_is_scripted(void);
