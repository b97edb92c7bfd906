#include "ui/loop.h"

#include "ui/starving.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    PROGRESS_TICK_MS = 100,
    /* A quick answer gets into the same frame as its key. */
    FRAME_WAIT_MS = 10,
    /* Keys typed ahead act on the answer to the key before them, if that comes within this. */
    TYPEAHEAD_WAIT_MS = 100,
    STOP_WAIT_MS = 200,
};

static const char *script_path(void)
{
    const char *path = getenv("PERFDRILL_SCRIPT");
    return path && *path ? path : NULL;
}

bool loop_is_scripted(void)
{
    return script_path();
}

bool loop_init(struct loop *loop, unsigned workers, bool use_mouse, struct error *error)
{
    *loop = (struct loop){.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    loop->queries = task_queue_create(workers, loop->wake_fd);
    loop->loads = task_queue_create(workers, loop->wake_fd);
    loop->chores = task_queue_create(workers, loop->wake_fd);
    task_queue_allow_starving(loop->queries);
    task_queue_allow_starving(loop->chores);
    if (loop->wake_fd < 0)
        return error_set(error, "cannot start the explorer: %s", strerror(errno));
    loop->display = script_path() ? scripted_display_create(script_path(), error)
                                  : terminal_create(loop->wake_fd, use_mouse, error);
    return loop->display;
}

static bool has_input_due(const struct loop *loop)
{
    return !loop->has_chore && loop->next_postponed < loop->postponed.count &&
           (!loop->is_ready || loop->is_ready(loop->context));
}

void loop_postpone(struct loop *loop, const struct input_event *input,
                   bool (*is_ready)(void *context))
{
    loop->is_ready = is_ready;
    vec_push(&loop->postponed, *input);
}

bool loop_may_be_typing(const struct loop *loop)
{
    for (size_t i = loop->next_postponed; i < loop->postponed.count; i++)
        if (loop->postponed.items[i].kind == INPUT_KEY && key_is_text(loop->postponed.items[i].key))
            return true;
    return false;
}

static bool is_busy(const struct loop *loop)
{
    return loop->has_chore || has_input_due(loop) ||
           (!loop->display->holds_queries && task_pending(loop->queries, NULL)) ||
           (loop->display->loads_left && task_pending(loop->loads, NULL));
}

void loop_await_queries(struct loop *loop, int64_t deadline)
{
    if (loop->display->holds_queries)
        return;
    /* One answer often starts the next query. */
    do
        task_queue_wait(loop->queries, (int)MAX(deadline - monotonic_ms(), 0));
    while (task_queue_deliver(loop->queries) && monotonic_ms() < deadline);
}

static void settle(struct loop *loop, int64_t deadline)
{
    if (loop->display->loads_left && task_queue_deliver(loop->loads))
        loop->display->loads_left--;
    loop_await_queries(loop, deadline);
}

static bool read_display(struct loop *loop, struct input_event *input)
{
    struct display *display = loop->display;
    if (display->awaits_idle || !display->class->read(display, input))
        return false;
    loop->quit |= input->kind == INPUT_CLOSED;
    return !loop->quit;
}

static bool next_input(struct loop *loop, struct input_event *input)
{
    if (has_input_due(loop)) {
        *input = loop->postponed.items[loop->next_postponed++];
        return true;
    }
    if (loop->next_postponed == loop->postponed.count)
        loop->next_postponed = loop->postponed.count = 0;
    return read_display(loop, input);
}

static void take_input(struct loop *loop)
{
    int64_t deadline = monotonic_ms() + TYPEAHEAD_WAIT_MS;
    struct input_event input;
    uint32_t last_key = 0;
    while (!loop->quit && next_input(loop, &input)) {
        /* Settling could let postponed keys fall due, and this one would overtake them. */
        bool has_waiting = loop->next_postponed < loop->postponed.count && !has_input_due(loop);
        if (last_key && input.key != last_key && !has_waiting)
            settle(loop, deadline);
        last_key = input.key;
        if (input.kind != INPUT_REDRAW)
            loop->handler->input(loop->context, &input);
    }
}

static void sleep_until_needed(struct loop *loop)
{
    struct display *display = loop->display;
    int due_ms = loop->handler->tend && !loop->has_chore ? loop->handler->tend(loop->context) : -1;
    display->awaits_idle &= !due_ms || is_busy(loop);
    struct pollfd watched[] = {{loop->wake_fd, POLLIN, 0},
                               {display->awaits_idle ? -1 : display->input_fd, POLLIN, 0}};
    poll(watched, ARRAY_SIZE(watched),
         has_input_due(loop) || !due_ms ? 0
         : is_busy(loop)                ? PROGRESS_TICK_MS
                                        : due_ms);
    eventfd_t wakes;
    eventfd_read(loop->wake_fd, &wakes);
    /* A dropped connection, where SIGHUP is ignored or goes elsewhere. */
    if (watched[1].revents & (POLLHUP | POLLERR | POLLNVAL) && !script_path())
        loop->quit = true;
}

void loop_run(struct loop *loop, const struct loop_handler *handler, void *context)
{
    struct display *display = loop->display;
    loop->handler = handler;
    loop->context = context;
    while (!loop->quit) {
        handler->draw(context, grid_reset(&loop->grid, display->width, display->height));
        display->class->show(display, &loop->grid);
        sleep_until_needed(loop);
        bool was_idle = !task_pending(loop->queries, NULL);
        take_input(loop);
        if (!loop->quit)
            settle(loop, monotonic_ms() + (was_idle ? FRAME_WAIT_MS : 0));
    }
}

struct chore {
    void (*run)(void *data, struct job *job);
    void *data;
    bool is_done;
};

static void run_chore(void *chore, struct job *job)
{
    ((struct chore *)chore)->run(((struct chore *)chore)->data, job);
}

static void finish_chore(void *chore)
{
    ((struct chore *)chore)->is_done = true;
}

static void show_chore(struct loop *loop, struct grid *grid)
{
    struct task_progress progress = {.stage = "Stopping", .share = -1};
    task_queue_progress(loop->chores, &progress);
    struct canvas screen = grid_reset(grid, loop->display->width, loop->display->height);
    /* Only a frame of the same width is sure to hold no half of a wide character. */
    if (grid->width == loop->grid.width)
        memcpy(grid->cells, loop->grid.cells,
               sizeof *grid->cells * grid->width * MIN(grid->height, loop->grid.height));
    struct canvas row = canvas_take_bottom(&screen, 1);
    canvas_fill(row, ROLE_NORMAL, " ");
    loop->handler->draw_chore(loop->context, row, &progress);
    loop->display->class->show(loop->display, grid);
}

static void take_input_beside_chore(struct loop *loop)
{
    for (struct input_event input; !loop->quit && read_display(loop, &input);) {
        bool is_judged =
            input.kind == INPUT_KEY && !(key_is_text(input.key) && loop_may_be_typing(loop));
        enum chore_verdict verdict =
            is_judged ? loop->handler->judge_key(loop->context, input.key) : CHORE_GO_ON;
        if (verdict == CHORE_QUIT) {
            loop->quit = true;
        } else if (verdict == CHORE_CANCEL && task_pending(loop->chores, NULL)) {
            task_cancel(loop->chores, NULL);
            loop->postponed.count = loop->next_postponed;
        } else if (input.kind != INPUT_REDRAW) {
            vec_push(&loop->postponed, input);
        }
    }
}

bool loop_do_chore(struct loop *loop, void (*run)(void *data, struct job *job), void *data)
{
    static const struct task_class class = {.run = run_chore, .finish = finish_chore};
    struct chore chore = {run, data, false};
    struct grid grid = {0};
    loop->has_chore = true;
    task_start(loop->chores, loop, &class, &chore);
    for (int wait = PROGRESS_AFTER_MS; !task_queue_wait(loop->chores, wait); wait = 0) {
        show_chore(loop, &grid);
        sleep_until_needed(loop);
        take_input_beside_chore(loop);
        if (!loop->quit)
            continue;
        task_cancel(loop->chores, NULL);
        if (!task_queue_wait(loop->chores, STOP_WAIT_MS))
            loop_abandon();
    }
    task_queue_deliver(loop->chores);
    loop->has_chore = false;
    grid_deinit(&grid);
    return chore.is_done;
}

void loop_abandon(void)
{
    cleanup_run();
    _exit(EXIT_SUCCESS);
}

bool loop_stop(struct loop *loop)
{
    task_cancel(loop->queries, NULL);
    task_cancel(loop->loads, NULL);
    if (loop->display)
        loop->display->class->destroy(loop->display);
    loop->display = NULL;
    return task_queue_wait(loop->queries, STOP_WAIT_MS) &&
           task_queue_wait(loop->loads, STOP_WAIT_MS);
}

void loop_deinit(struct loop *loop)
{
    loop_stop(loop);
    task_queue_destroy(loop->queries);
    task_queue_destroy(loop->loads);
    task_queue_destroy(loop->chores);
    vec_deinit(&loop->postponed);
    grid_deinit(&loop->grid);
    close(loop->wake_fd);
}
