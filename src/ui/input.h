/* What the user did, whatever display it came from, and the names that keys go by in keymaps. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* A key is a Unicode character or one of these. */
enum {
    INPUT_KEY_TAB = '\t',
    INPUT_KEY_ENTER = '\r',
    INPUT_KEY_ESCAPE = 27,
    INPUT_KEY_BACKSPACE = 127,
    INPUT_KEY_UP = 0x110000,
    INPUT_KEY_DOWN,
    INPUT_KEY_LEFT,
    INPUT_KEY_RIGHT,
    INPUT_KEY_PAGE_UP,
    INPUT_KEY_PAGE_DOWN,
    INPUT_KEY_HOME,
    INPUT_KEY_END,
    INPUT_KEY_INSERT,
    INPUT_KEY_DELETE,
    INPUT_KEY_SHIFT_TAB,
    INPUT_KEY_SHIFT_LEFT,
    INPUT_KEY_SHIFT_RIGHT,
    INPUT_KEY_F1,
    INPUT_KEY_F12 = INPUT_KEY_F1 + 11,
};

#define INPUT_KEY_CONTROL(letter) ((letter)&0x1f)

enum mouse_action { MOUSE_PRESS, MOUSE_DRAG, MOUSE_RELEASE, MOUSE_WHEEL_UP, MOUSE_WHEEL_DOWN };

struct mouse {
    enum mouse_action action;
    int x, y; /* on the screen */
};

enum input_kind { INPUT_KEY, INPUT_MOUSE, INPUT_REDRAW, INPUT_CLOSED };

struct input_event {
    enum input_kind kind;
    uint32_t key;
    struct mouse mouse;
};

/* What the movement keys ask of whatever has the focus. */
enum movement {
    MOVE_UP,
    MOVE_DOWN,
    MOVE_LEFT,
    MOVE_RIGHT,
    MOVE_PAGE_UP,
    MOVE_PAGE_DOWN,
    MOVE_FIRST,
    MOVE_LAST,
};

/* The key called NAME ("a", "Enter", "Ctrl-C", "F1"), or 0. Case matters only in a lone letter. */
uint32_t key_named(const char *name);
void text_append_key_name(struct text *text, uint32_t key);
/* Whether KEY types a character. */
bool key_is_text(uint32_t key);
void text_append_key_text(struct text *text, uint32_t key);
/* The key that types the first character of *TEXT, which it steps over; 0 if there is none. */
uint32_t key_typing(const char **text);
