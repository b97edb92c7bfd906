/* One line of input, with editing and completion. */
#pragma once

#include "base/error.h"
#include "ui/canvas.h"

struct completions;

/* Offers WORD; the prompt keeps it if it fits what has been typed. */
void completions_offer(struct completions *completions, const char *word);

struct prompt_request {
    const char *label;       /* such as "Filter: "; it and `placeholder` must outlive the prompt */
    const char *initial;     /* copied; may be NULL */
    const char *placeholder; /* an example, shown dimly while nothing is typed; may be NULL */
    /* Enter. To refuse the text, set ERROR and return false: the prompt then stays open. */
    bool (*accept)(void *context, const char *text, struct error *error);
    /* Optional: after each edit; and with the initial text if the prompt is cancelled. */
    void (*changed)(void *context, const char *text);
    /* Optional: offers every word that could stand after the last comma or space. */
    void (*complete)(void *context, struct completions *completions);
    void *context;
};

enum prompt_edit {
    PROMPT_LEFT,
    PROMPT_RIGHT,
    PROMPT_START,
    PROMPT_END,
    PROMPT_ERASE,
    PROMPT_DELETE,
    PROMPT_ERASE_WORD,
    PROMPT_ERASE_LINE,
    PROMPT_COMPLETE,
};

struct prompt {
    struct prompt_request request;
    char *initial;
    struct text before, after; /* the cursor */
    char *stem;                /* while completions take turns, the word that was typed */
    size_t stem_start, turn;
    struct error refusal; /* shown until the next edit */
};

void prompt_init(struct prompt *prompt, const struct prompt_request *request);
void prompt_deinit(struct prompt *prompt);
void prompt_type(struct prompt *prompt, uint32_t key);
void prompt_edit(struct prompt *prompt, enum prompt_edit edit);
/* For the caller to free. */
char *prompt_text(struct prompt *prompt);
/* Uses the last row of CANVAS, and what lies above it for completions or a refusal. */
void prompt_draw(struct prompt *prompt, struct canvas canvas);
