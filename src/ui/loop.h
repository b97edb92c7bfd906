/* The event loop. It sleeps in poll until there is input, a task has ended, or progress is due on
 * screen; handles all the input that has piled up; and then draws one frame. */
#pragma once

#include "ui/display.h"
#include "ui/task.h"

/* Quicker work would only make a progress bar flicker. */
enum { PROGRESS_AFTER_MS = 90 };

enum chore_verdict { CHORE_GO_ON, CHORE_CANCEL, CHORE_QUIT };

struct loop_handler {
    void (*input)(void *context, const struct input_event *input);
    void (*draw)(void *context, struct canvas canvas);
    /* These two run beside a chore, so they may touch nothing that it does. */
    enum chore_verdict (*judge_key)(void *context, uint32_t key);
    void (*draw_chore)(void *context, struct canvas row, const struct task_progress *progress);
    /* Optional: does what is due before the loop sleeps. Returns in how many milliseconds it wants
     * the next frame, or -1. */
    int (*tend)(void *context);
};

struct loop {
    struct display *display;
    const struct loop_handler *handler;
    void *context;
    struct task_queue *queries; /* short: the loop waits a moment for them before drawing */
    struct task_queue *loads;   /* long, and beside the queries */
    struct task_queue *chores;
    VEC(struct input_event) postponed; /* came during a chore, or too early */
    size_t next_postponed;
    bool (*is_ready)(void *context); /* for those; may be NULL */
    struct grid grid;
    int wake_fd;
    bool has_chore, quit;
};

/* Opens the terminal, or the script that PERFDRILL_SCRIPT names. Deinit it either way. */
bool loop_init(struct loop *loop, unsigned workers, bool use_mouse, struct error *error);
/* Returns when `quit` is set or the display is gone. */
void loop_run(struct loop *loop, const struct loop_handler *handler, void *context);
/* Delivers the queries that end by DEADLINE, as monotonic_ms counts. */
void loop_await_queries(struct loop *loop, int64_t deadline);
/* For the input handler: does work on its own state that may take long. RUN stands in for the UI
 * thread, which meanwhile delivers nothing, shows progress over the last frame and keeps input for
 * later. Returns when RUN has; false if it was cancelled, perhaps before it began. */
bool loop_do_chore(struct loop *loop, void (*run)(void *data, struct job *job), void *data);
/* For the input handler: it gets INPUT again, before any later input, once IS_READY holds. */
void loop_postpone(struct loop *loop, const struct input_event *input,
                   bool (*is_ready)(void *context));
/* Whether postponed keys may open a prompt, which would take a further letter as text. */
bool loop_may_be_typing(const struct loop *loop);
/* Gives the terminal back and cancels all tasks. False if one still runs a moment later. */
bool loop_stop(struct loop *loop);
/* Ends the program with success, for when a task that does not stop must not keep the user. */
_Noreturn void loop_abandon(void);
void loop_deinit(struct loop *loop);
bool loop_is_scripted(void);
