/* Keys and mouse events from curses. */
#pragma once

#include "ui/input.h"

enum { MOUSE_BURST = 16 };

/* Zeroed is empty. */
struct terminal_input {
    struct mouse burst[MOUSE_BURST]; /* still to be delivered, newest first */
    int burst_count;
};

/* After curses has started. True if the terminal will report the mouse. */
bool terminal_input_start(bool use_mouse);
/* False if there is nothing to read. */
bool terminal_input_read(struct terminal_input *state, struct input_event *input);
