#include "ui/loop.h"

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
    if (loop->wake_fd < 0)
        return error_set(error, "cannot start the explorer: %s", strerror(errno));
    loop->display = script_path() ? scripted_display_create(script_path(), error)
                                  : terminal_create(loop->wake_fd, use_mouse, error);
    return loop->display;
}

static bool is_busy(const struct loop *loop)
{
    return task_pending(loop->queries, NULL) ||
           (loop->display->loads_left && task_pending(loop->loads, NULL));
}

void loop_await_queries(struct loop *loop, int64_t deadline)
{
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

static void take_input(struct loop *loop, const struct loop_handler *handler, void *context)
{
    int64_t deadline = monotonic_ms() + TYPEAHEAD_WAIT_MS;
    struct input_event input;
    uint32_t last_key = 0;
    while (!loop->quit && !loop->display->awaits_idle &&
           loop->display->class->read(loop->display, &input)) {
        if (last_key && input.key != last_key)
            settle(loop, deadline);
        last_key = input.key;
        if (input.kind == INPUT_CLOSED)
            loop->quit = true;
        else if (input.kind != INPUT_REDRAW)
            handler->input(context, &input);
    }
}

static void sleep_until_needed(struct loop *loop)
{
    struct display *display = loop->display;
    display->awaits_idle &= is_busy(loop);
    struct pollfd watched[] = {{loop->wake_fd, POLLIN, 0},
                               {display->awaits_idle ? -1 : display->input_fd, POLLIN, 0}};
    poll(watched, ARRAY_SIZE(watched), is_busy(loop) ? PROGRESS_TICK_MS : -1);
    eventfd_t wakes;
    eventfd_read(loop->wake_fd, &wakes);
    /* A dropped connection, where SIGHUP is ignored or goes elsewhere. */
    if (watched[1].revents & (POLLHUP | POLLERR | POLLNVAL) && !script_path())
        loop->quit = true;
}

void loop_run(struct loop *loop, const struct loop_handler *handler, void *context)
{
    struct display *display = loop->display;
    while (!loop->quit) {
        handler->draw(context, grid_reset(&loop->grid, display->width, display->height));
        display->class->show(display, &loop->grid);
        sleep_until_needed(loop);
        bool was_idle = !task_pending(loop->queries, NULL);
        take_input(loop, handler, context);
        if (!loop->quit)
            settle(loop, monotonic_ms() + (was_idle ? FRAME_WAIT_MS : 0));
    }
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
    grid_deinit(&loop->grid);
    close(loop->wake_fd);
}
