#include "ui/terminal_input.h"

#include "base/memory.h"

#include <curses.h>

enum { ESCAPE_DELAY_MS = 40 };

/* Terminals send these whatever their terminfo entry says; vt100's lacks most of them. */
static const struct {
    int code;
    uint32_t key;
    const char *sequences[4];
} special_keys[] = {
    {KEY_UP, INPUT_KEY_UP, {"\033[A", "\033OA"}},
    {KEY_DOWN, INPUT_KEY_DOWN, {"\033[B", "\033OB"}},
    {KEY_RIGHT, INPUT_KEY_RIGHT, {"\033[C", "\033OC"}},
    {KEY_LEFT, INPUT_KEY_LEFT, {"\033[D", "\033OD"}},
    {KEY_HOME, INPUT_KEY_HOME, {"\033[H", "\033OH", "\033[1~", "\033[7~"}},
    {KEY_END, INPUT_KEY_END, {"\033[F", "\033OF", "\033[4~", "\033[8~"}},
    {KEY_PPAGE, INPUT_KEY_PAGE_UP, {"\033[5~"}},
    {KEY_NPAGE, INPUT_KEY_PAGE_DOWN, {"\033[6~"}},
    {KEY_IC, INPUT_KEY_INSERT, {"\033[2~"}},
    {KEY_DC, INPUT_KEY_DELETE, {"\033[3~"}},
    {KEY_BTAB, INPUT_KEY_SHIFT_TAB, {"\033[Z"}},
    {KEY_SLEFT, INPUT_KEY_SHIFT_LEFT, {"\033[1;2D"}},
    {KEY_SRIGHT, INPUT_KEY_SHIFT_RIGHT, {"\033[1;2C"}},
    {KEY_F(1), INPUT_KEY_F1, {"\033OP"}},
    {KEY_F(2), INPUT_KEY_F1 + 1, {"\033OQ"}},
    {KEY_F(3), INPUT_KEY_F1 + 2, {"\033OR"}},
    {KEY_F(4), INPUT_KEY_F1 + 3, {"\033OS"}},
    {KEY_BACKSPACE, INPUT_KEY_BACKSPACE, {NULL}},
    {KEY_ENTER, INPUT_KEY_ENTER, {NULL}},
};

bool terminal_input_start(bool use_mouse)
{
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    for (size_t i = 0; i < ARRAY_SIZE(special_keys); i++)
        for (size_t j = 0; j < 4 && special_keys[i].sequences[j]; j++)
            if (!key_defined(special_keys[i].sequences[j]))
                define_key(special_keys[i].sequences[j], special_keys[i].code);
    mouseinterval(0);
    return use_mouse && mousemask(ALL_MOUSE_EVENTS | REPORT_MOUSE_POSITION, NULL);
}

static void gather_mouse(struct terminal_input *state)
{
    MEVENT event;
    while (state->burst_count < MOUSE_BURST && getmouse(&event) == OK) {
        enum mouse_action action;
        if (event.bstate & BUTTON4_PRESSED)
            action = MOUSE_WHEEL_UP;
        else if (event.bstate & BUTTON5_PRESSED)
            action = MOUSE_WHEEL_DOWN;
        else if (event.bstate & (BUTTON1_PRESSED | BUTTON1_CLICKED))
            action = MOUSE_PRESS;
        else if (event.bstate & BUTTON1_RELEASED)
            action = MOUSE_RELEASE;
        else if (event.bstate & REPORT_MOUSE_POSITION)
            action = MOUSE_DRAG;
        else
            continue;
        state->burst[state->burst_count++] = (struct mouse){action, event.x, event.y};
    }
}

/* After an Escape: drops the rest of a sequence that curses does not know, so that its letters do
 * not act as keys. */
static bool skip_unknown_sequence(void)
{
    wint_t next;
    int kind = get_wch(&next);
    if (kind == OK && next == '[') {
        while (get_wch(&next) == OK && next < '@')
            continue;
        return true;
    }
    if (kind == OK)
        unget_wch((wchar_t)next);
    else if (kind == KEY_CODE_YES)
        ungetch((int)next);
    return false;
}

static uint32_t special_key(int code)
{
    for (size_t i = 0; i < ARRAY_SIZE(special_keys); i++)
        if (special_keys[i].code == code)
            return special_keys[i].key;
    return code >= KEY_F(1) && code <= KEY_F(12) ? INPUT_KEY_F1 + code - KEY_F(1) : 0;
}

bool terminal_input_read(struct terminal_input *state, struct input_event *input)
{
    while (!state->burst_count) {
        wint_t code;
        int kind = get_wch(&code);
        if (kind == ERR)
            return false;
        if (kind == KEY_CODE_YES && code == KEY_MOUSE) {
            gather_mouse(state);
            continue;
        }
        uint32_t key = kind == KEY_CODE_YES ? special_key((int)code) : code;
        if (!key || (key == INPUT_KEY_ESCAPE && skip_unknown_sequence()))
            continue;
        *input = (struct input_event){INPUT_KEY, .key = key == '\n' ? INPUT_KEY_ENTER : key};
        return true;
    }
    *input = (struct input_event){INPUT_MOUSE, .mouse = state->burst[--state->burst_count]};
    return true;
}
