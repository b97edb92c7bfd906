#include "ui/prompt.h"

#include "ui/input.h"

#include <strings.h>

struct completions {
    const char *stem;
    VEC(char *) words;
    size_t leading; /* how many of the first words start with the stem; the rest hold it */
};

void completions_offer(struct completions *completions, const char *word)
{
    const char *found = strcasestr(word, completions->stem);
    if (!found)
        return;
    char *copy = *vec_push(&completions->words, xstrdup(word));
    if (found == word) {
        *vec_last(&completions->words) = completions->words.items[completions->leading];
        completions->words.items[completions->leading++] = copy;
    }
}

static size_t word_start(const struct text *text, size_t end)
{
    while (end && text->bytes[end - 1] != ' ' && text->bytes[end - 1] != ',')
        end--;
    return end;
}

static struct completions completions_of(struct prompt *prompt)
{
    const char *typed = text_string(&prompt->before);
    struct completions completions = {
        .stem = prompt->stem ?: typed + word_start(&prompt->before, prompt->before.length)};
    if (prompt->request.complete)
        prompt->request.complete(prompt->request.context, &completions);
    return completions;
}

static void completions_deinit(struct completions *completions)
{
    vec_each (word, &completions->words)
        free(*word);
    vec_deinit(&completions->words);
}

/* Each Tab puts the next word that fits in place of the one being typed. */
static void complete(struct prompt *prompt)
{
    struct completions completions = completions_of(prompt);
    if (completions.words.count) {
        prompt->turn = prompt->stem ? (prompt->turn + 1) % completions.words.count : 0;
        if (!prompt->stem) {
            prompt->stem = xstrdup(completions.stem);
            prompt->stem_start = prompt->before.length - strlen(prompt->stem);
        }
        prompt->before.length = prompt->stem_start;
        text_append(&prompt->before, completions.words.items[prompt->turn]);
    }
    completions_deinit(&completions);
}

void prompt_init(struct prompt *prompt, const struct prompt_request *request)
{
    *prompt = (struct prompt){.request = *request, .initial = xstrdup(request->initial ?: "")};
    text_append(&prompt->before, prompt->initial);
}

void prompt_deinit(struct prompt *prompt)
{
    free(prompt->initial);
    free(prompt->stem);
    text_deinit(&prompt->before);
    text_deinit(&prompt->after);
}

char *prompt_text(struct prompt *prompt)
{
    return xasprintf("%s%s", text_string(&prompt->before), text_string(&prompt->after));
}

static void note_edit(struct prompt *prompt, bool is_completion, bool changed)
{
    prompt->refusal.message[0] = '\0';
    if (!is_completion) {
        free(prompt->stem);
        prompt->stem = NULL;
    }
    if (changed && prompt->request.changed) {
        char *text = prompt_text(prompt);
        prompt->request.changed(prompt->request.context, text);
        free(text);
    }
}

void prompt_type(struct prompt *prompt, uint32_t key)
{
    text_append_key_text(&prompt->before, key);
    note_edit(prompt, false, true);
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Where the character before the cursor starts, and where the one after it ends. */
static size_t previous_place(const struct prompt *prompt)
{
    size_t at = prompt->before.length;
    while (at && continues_character(prompt->before.bytes[--at]))
        continue;
    return at;
}

static size_t next_place(const struct prompt *prompt)
{
    size_t at = MIN(prompt->after.length, 1);
    while (at < prompt->after.length && continues_character(prompt->after.bytes[at]))
        at++;
    return prompt->before.length + at;
}

/* Keeps the text before KEPT_END and from KEPT_START, with the cursor between them. */
static void split(struct prompt *prompt, size_t kept_end, size_t kept_start)
{
    char *text = prompt_text(prompt);
    text_clear(&prompt->before);
    text_clear(&prompt->after);
    text_append_bytes(&prompt->before, text, kept_end);
    text_append(&prompt->after, text + kept_start);
    free(text);
}

void prompt_edit(struct prompt *prompt, enum prompt_edit edit)
{
    size_t cursor = prompt->before.length;
    size_t previous = previous_place(prompt);
    size_t next = next_place(prompt);
    size_t end = cursor + prompt->after.length;
    const size_t kept[][2] = {
        [PROMPT_LEFT] = {previous, previous},
        [PROMPT_RIGHT] = {next, next},
        [PROMPT_START] = {0, 0},
        [PROMPT_END] = {end, end},
        [PROMPT_ERASE] = {previous, cursor},
        [PROMPT_DELETE] = {cursor, next},
        [PROMPT_ERASE_WORD] = {word_start(&prompt->before, previous), cursor},
        [PROMPT_ERASE_LINE] = {0, end},
    };
    if (edit == PROMPT_COMPLETE)
        complete(prompt);
    else
        split(prompt, kept[edit][0], kept[edit][1]);
    note_edit(prompt, edit == PROMPT_COMPLETE, edit >= PROMPT_ERASE);
}

static void draw_completions(struct prompt *prompt, struct canvas canvas)
{
    struct completions completions = completions_of(prompt);
    struct line line = {0};
    size_t current = prompt->stem ? prompt->turn : SIZE_MAX;
    for (size_t i = 0; i < completions.words.count; i++) {
        const char *word = completions.words.items[i];
        if (prompt->stem && i <= current && line.width + shown_width(word) + 3 > canvas.width)
            line_clear(&line);
        if (line.width > canvas.width)
            break;
        line_printf(&line, i == current ? ROLE_ACTIVE_TAB : ROLE_TAB_BAR, " %s ", word);
    }
    if (line.width)
        canvas_fill(canvas, ROLE_TAB_BAR, " ");
    line_cut(&line, canvas.width);
    canvas_line(canvas, 0, 0, &line);
    line_deinit(&line);
    completions_deinit(&completions);
}

void prompt_draw(struct prompt *prompt, struct canvas canvas)
{
    struct canvas row = canvas_take_bottom(&canvas, 1);
    if (prompt->refusal.message[0]) {
        int rows = canvas_paragraph(canvas_part(canvas, 1, 0, canvas.width, 0), ROLE_ERROR,
                                    prompt->refusal.message);
        struct canvas above = canvas_take_bottom(&canvas, rows);
        canvas_fill(above, ROLE_NORMAL, " ");
        canvas_paragraph(canvas_part(above, 1, 0, above.width, rows), ROLE_ERROR,
                         prompt->refusal.message);
    } else {
        draw_completions(prompt, canvas_take_bottom(&canvas, 1));
    }
    struct line line = {0};
    line_printf(&line, ROLE_KEY, " %s", prompt->request.label);
    line_add(&line, ROLE_NORMAL, text_string(&prompt->before));
    int cursor = line.width;
    line_add(&line, ROLE_NORMAL, text_string(&prompt->after));
    if (!prompt->before.length && !prompt->after.length && prompt->request.placeholder)
        line_add(&line, ROLE_DIM, prompt->request.placeholder);
    int shift = MAX(cursor + 1 - row.width, 0);
    canvas_fill(row, ROLE_NORMAL, " ");
    canvas_line(row, -shift, 0, &line);
    canvas_place_cursor(row, cursor - shift, 0);
    line_deinit(&line);
}
