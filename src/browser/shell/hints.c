#include "browser/shell/hints.h"

#include "browser/shell/action_tables.h"
#include "browser/shell/dialog_actions.h"
#include "browser/shell/global_actions.h"
#include "browser/shell/tabs.h"
#include "browser/shell/timeline_actions.h"

enum { BEST_RANK = -4, WORST_RANK = 4 };

struct hint {
    const struct action *action;
    const char *word;
    char *key;
    bool is_shown;
};

typedef VEC(struct hint) hint_list;

/* The word for ACTION just now, or NULL. */
static const char *word_for(struct explorer *explorer, const struct action_table *table,
                            const struct action *action, bool is_modal)
{
    bool is_back = action == action_find("global", "back");
    if (explorer->browser.view == &explorer->placeholder)
        return is_back ? action->hint : NULL;
    if (table == &global_actions && is_modal)
        return NULL;
    if (is_back && explorer_can_go_back(explorer))
        return "back";
    return !action->is_useful || action->is_useful(explorer->browser.view) ? action->hint : NULL;
}

static hint_list gather(struct explorer *explorer)
{
    struct scopes scopes = explorer_scopes(explorer);
    bool is_modal = scopes.tables[0] == &dialog_actions || scopes.tables[0] == &timeline_actions;
    hint_list hints = {0};
    for (const struct action_table **table = scopes.tables; *table; table++) {
        for (const struct action *action = (*table)->rows; action->name; action++) {
            const char *word = action->hint ? word_for(explorer, *table, action, is_modal) : NULL;
            struct text key = {0};
            if (word && text_append_keys(&key, &explorer->keymap, &scopes, action, 1))
                vec_push(&hints, {action, word, text_take(&key), false});
        }
    }
    return hints;
}

void explorer_draw_hints(struct explorer *explorer, struct canvas canvas)
{
    hint_list hints = gather(explorer);
    int room = canvas.width + 1;
    for (int rank = BEST_RANK; rank <= WORST_RANK; rank++) {
        vec_each (hint, &hints) {
            int width = shown_width(hint->key) + shown_width(hint->word) + (*hint->word ? 3 : 1);
            if (hint->action->hint_rank == rank && width <= room) {
                hint->is_shown = true;
                room -= width;
            }
        }
    }
    int x = 1;
    vec_each (hint, &hints) {
        if (hint->is_shown && (*hint->word || (hint != vec_last(&hints) && hint[1].is_shown))) {
            int end = canvas_text(canvas, x, 0, ROLE_KEY, hint->key);
            if (*hint->word)
                end = canvas_text(canvas, end + 1, 0, ROLE_NORMAL, hint->word);
            vec_push(&explorer->hotspots,
                     {canvas_rect(canvas_part(canvas, x, 0, end - x, 1)), hint->action});
            x = end + (*hint->word ? 2 : 1);
        }
        free(hint->key);
    }
    vec_deinit(&hints);
}
