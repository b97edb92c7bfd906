/* Gives the terminal back however the program ends, and turns the signals that concern the screen
 * into requests for the event loop. While the screen is ours, what anything else writes to it is
 * held back, and appears afterwards. */
#pragma once

#include <stdbool.h>

enum terminal_request {
    TERMINAL_INTERRUPTED,
    TERMINAL_SUSPENDED,
    TERMINAL_RESIZED,
    TERMINAL_CONTINUED,
    TERMINAL_REQUESTS
};

/* Before curses starts, so that it installs no handlers of its own. */
void terminal_guard_init(int screen_fd, int wake_fd);
void terminal_guard_deinit(void);
/* Waits to be in the foreground. From then on, a sudden end sends LEAVE, which must last, and
 * restores the first modes. */
void terminal_guard_arm(const char *leave);
/* The caller has given the terminal back itself. */
void terminal_guard_disarm(void);
/* Whether REQUEST has come since the last call. */
bool terminal_guard_take(enum terminal_request request);
/* Stops the process, as Ctrl-Z would have. Returns when it is continued. */
void terminal_guard_stop(void);
