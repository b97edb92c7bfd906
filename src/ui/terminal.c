#include "base/file.h"
#include "ui/display.h"
#include "ui/glyph.h"
#include "ui/terminal_guard.h"
#include "ui/terminal_input.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <resolv.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

/* curses asks for clicks only. */
#define REPORT_DRAGS "\033[?1002h"
#define STOP_MOUSE "\033[?1002l\033[?1000l\033[?1006l"

struct terminal {
    struct display display;
    SCREEN *screen;
    FILE *in, *out;
    struct terminal_input input;
    struct text leave; /* undoes what we did to the screen, for when curses cannot be called */
    attr_t attributes[ROLE_COUNT];
    bool hides_on_blank[ROLE_COUNT]; /* a space in this role looks like any other */
    bool in_color, in_ascii, has_mouse;
};

static void emit(struct terminal *terminal, const char *bytes)
{
    file_write_all(fileno(terminal->out), bytes, strlen(bytes));
}

static void take_size(struct terminal *terminal)
{
    struct winsize size;
    if (!ioctl(fileno(terminal->out), TIOCGWINSZ, &size) && size.ws_row && size.ws_col &&
        is_term_resized(size.ws_row, size.ws_col))
        resizeterm(size.ws_row, size.ws_col);
    terminal->display.width = COLS;
    terminal->display.height = LINES;
}

static void take_screen(struct terminal *terminal)
{
    terminal_guard_arm(text_string(&terminal->leave));
    refresh();
    if (terminal->has_mouse)
        emit(terminal, REPORT_DRAGS);
    take_size(terminal);
}

static void give_screen_back(struct terminal *terminal)
{
    if (terminal->has_mouse)
        emit(terminal, STOP_MOUSE);
    endwin();
    terminal_guard_disarm();
}

static void suspend(struct display *display)
{
    give_screen_back((struct terminal *)display);
    terminal_guard_stop();
    take_screen((struct terminal *)display);
}

static void repaint(struct display *display UNUSED)
{
    clearok(curscr, TRUE);
}

static void paint_over(struct display *display UNUSED)
{
    redrawwin(stdscr);
}

static bool read_input(struct display *display, struct input_event *input)
{
    struct terminal *terminal = (struct terminal *)display;
    *input = (struct input_event){.kind = INPUT_REDRAW};
    if (terminal_guard_take(TERMINAL_INTERRUPTED)) {
        input->kind = INPUT_CLOSED;
    } else if (terminal_guard_take(TERMINAL_SUSPENDED)) {
        suspend(display);
        terminal_guard_take(TERMINAL_CONTINUED);
    } else if (terminal_guard_take(TERMINAL_CONTINUED)) {
        /* After SIGSTOP the shell has had the terminal, in its own modes. */
        give_screen_back(terminal);
        take_screen(terminal);
    } else if (terminal_guard_take(TERMINAL_RESIZED)) {
        take_size(terminal);
    } else {
        return terminal_input_read(&terminal->input, input);
    }
    return true;
}

static void put_cell(const struct terminal *terminal, const struct cell *cell, enum role role)
{
    wchar_t characters[sizeof cell->glyph] = {0};
    if (terminal->in_ascii || (cell->glyph[0] && !cell->glyph[1]))
        characters[0] = (unsigned char)glyph_in_ascii(cell->glyph);
    else if (!cell->glyph[0] || mbstowcs(characters, cell->glyph, CCHARW_MAX) == (size_t)-1)
        return;
    cchar_t packed;
    short pair = terminal->in_color && role != ROLE_NORMAL ? role : 0;
    setcchar(&packed, characters, terminal->attributes[role], pair, NULL);
    add_wch(&packed);
}

/* Changing the style costs more bytes than the cell, so spaces between words keep the style before
 * them where that cannot be seen. */
static void put_row(const struct terminal *terminal, const struct grid *grid, int y)
{
    int last_word = grid->width - 1;
    while (last_word >= 0 && grid_cell(grid, last_word, y)->glyph[0] == ' ')
        last_word--;
    enum role role = ROLE_NORMAL;
    for (int x = 0; x < grid->width; x++) {
        const struct cell *cell = grid_cell(grid, x, y);
        if (cell->glyph[0] != ' ' || !terminal->hides_on_blank[cell->role])
            role = cell->role;
        else if (x > last_word || !terminal->hides_on_blank[role])
            role = ROLE_NORMAL;
        move(y, x);
        put_cell(terminal, cell, role);
    }
}

static void show(struct display *display, const struct grid *grid)
{
    for (int y = 0; y < grid->height; y++)
        put_row((struct terminal *)display, grid, y);
    bool has_cursor = grid->cursor_x >= 0;
    if (has_cursor)
        move(grid->cursor_y, grid->cursor_x);
    leaveok(stdscr, !has_cursor);
    curs_set(has_cursor);
    refresh();
}

static void set_theme(struct display *display, const struct theme *theme)
{
    /* In the order of enum style_flag. */
    static const attr_t attributes[] = {A_BOLD, A_DIM, A_ITALIC, A_UNDERLINE, A_REVERSE};
    struct terminal *terminal = (struct terminal *)display;
    const struct theme shown = terminal->in_color ? *theme : theme_monochrome();
    for (int role = 0; role < ROLE_COUNT; role++) {
        const struct style *style = &shown.styles[role];
        bool is_rich = COLORS == 256; /* more are RGB values, not a palette */
        short foreground = is_rich ? style->foreground.full : style->foreground.basic;
        short background = is_rich ? style->background.full : style->background.basic;
        if (terminal->in_color && role == ROLE_NORMAL)
            assume_default_colors(foreground, background);
        else if (terminal->in_color)
            init_pair(role, foreground, background);
        terminal->attributes[role] = 0;
        for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
            terminal->attributes[role] |= style->flags >> i & 1 ? attributes[i] : 0;
        terminal->hides_on_blank[role] =
            !(style->flags & (STYLE_UNDERLINE | STYLE_REVERSE)) &&
            style->background.full == shown.styles[ROLE_NORMAL].background.full;
    }
}

/* OSC 52. */
static void copy(struct display *display, const char *text)
{
    size_t size = strlen(text) / 3 * 4 + 5;
    char *encoded = xmalloc(size);
    b64_ntop((const unsigned char *)text, strlen(text), encoded, size);
    char *sequence = xasprintf("\033]52;c;%s\a", encoded);
    emit((struct terminal *)display, sequence);
    free(sequence);
    free(encoded);
}

static void destroy(struct display *display)
{
    struct terminal *terminal = (struct terminal *)display;
    if (terminal->screen) {
        give_screen_back(terminal);
        delscreen(terminal->screen);
    }
    if (terminal->in && terminal->out)
        terminal_guard_deinit();
    if (terminal->in)
        fclose(terminal->in);
    if (terminal->out)
        fclose(terminal->out);
    text_deinit(&terminal->leave);
    free(terminal);
}

/* FD if it is the terminal. It is not when the recording comes on standard input. */
static FILE *open_terminal(int fd, const char *mode)
{
    return isatty(fd) ? fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), mode) : fopen("/dev/tty", mode);
}

/* Appends a terminfo string without its padding marks. */
static void append_capability(struct text *text, const char *name)
{
    const char *value = tigetstr(name);
    if (value)
        text_append_bytes(text, value, strcspn(value, "$"));
}

static void learn_abilities(struct terminal *terminal, bool use_mouse)
{
    const char *no_color = getenv("NO_COLOR");
    terminal->in_color = !(no_color && *no_color) && has_colors() && start_color() == OK &&
                         COLORS >= 8 && COLOR_PAIRS >= ROLE_COUNT && use_default_colors() == OK;
    /* The console's font lacks the partial blocks, and a real VT knows no UTF-8. */
    terminal->in_ascii = strcmp(nl_langinfo(CODESET), "UTF-8") ||
                         !strncmp(termname(), "linux", 5) || !strncmp(termname(), "vt", 2);
    terminal->has_mouse = terminal_input_start(use_mouse);
    if (terminal->has_mouse)
        text_append(&terminal->leave, STOP_MOUSE);
    static const char *const undoing[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < ARRAY_SIZE(undoing); i++)
        append_capability(&terminal->leave, undoing[i]);
    if (!tigetstr("rmcup"))
        append_capability(&terminal->leave, "clear");
}

static bool start_curses(struct terminal *terminal, int wake_fd, struct error *error)
{
    terminal->in = open_terminal(STDIN_FILENO, "re");
    terminal->out = open_terminal(STDOUT_FILENO, "we");
    if (!terminal->in || !terminal->out)
        return error_set(error, "the explorer needs a terminal (/dev/tty: %s); use --stdio",
                         strerror(errno));
    terminal_guard_init(fileno(terminal->out), wake_fd);
    setlocale(LC_CTYPE, "");
    terminal->screen = newterm(NULL, terminal->out, terminal->in);
    if (!terminal->screen || !tigetstr("cup"))
        return error_set(error,
                         "cannot draw on a terminal of type '%s'; try TERM=xterm-256color, "
                         "or use --stdio",
                         getenv("TERM") ?: "");
    return true;
}

struct display *terminal_create(int wake_fd, bool use_mouse, struct error *error)
{
    static const struct display_class class = {read_input, show,    copy,    destroy,
                                               set_theme,  repaint, suspend, paint_over};
    struct terminal *terminal = NEW(struct terminal, 1);
    terminal->display = (struct display){&class, .loads_left = -1};
    if (!start_curses(terminal, wake_fd, error)) {
        destroy(&terminal->display);
        return NULL;
    }
    terminal->display.input_fd = fileno(terminal->in);
    /* Ctrl-C is a signal where it can be, so that it also works while we are busy. */
    if (tcgetpgrp(terminal->display.input_fd) < 0)
        raw();
    else
        cbreak();
    idlok(stdscr, TRUE);
    learn_abilities(terminal, use_mouse);
    take_screen(terminal);
    return &terminal->display;
}
