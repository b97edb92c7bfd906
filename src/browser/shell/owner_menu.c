#include "browser/shell/owner_menu.h"

#include "browser/shell/filtering.h"
#include "model/profile/cache.h"

enum { PROOF_WIDTH = 64 };

struct ownership {
    struct browser *browser;
    bool is_known, is_library;
    struct text verdict, proof;
};

static void find_ownership(void *data, struct job *job UNUSED)
{
    struct ownership *found = data;
    const struct browser *browser = found->browser;
    struct owner_judge judge = {&browser->question.filters.owners};
    profile_lock(browser->profile);
    struct written_code code = written_code_of(browser->profile, browser->selected.function);
    profile_unlock(browser->profile);
    if (code.object) {
        struct owner owner = judge_owner(&judge, &code);
        owner_explain(&owner, &code, &found->verdict, &found->proof);
        found->is_known = true;
        found->is_library = owner.rank;
    } else if (code.name && *code.name == '[' &&
               filters_have(&browser->question.filters, FILTER_OWN_CODE)) {
        text_append(&found->verdict, "It stands for stacks that have no frame of yours");
        found->is_known = true;
    }
    owner_judge_deinit(&judge);
}

/* It may have to read debug information. */
static struct ownership ownership_of_selected(struct view *view)
{
    struct ownership found = {view->browser};
    if (view->browser->selected.function != NO_ID)
        view_do_chore(view, find_ownership, &found);
    return found;
}

static void ownership_deinit(struct ownership *found)
{
    text_deinit(&found->verdict);
    text_deinit(&found->proof);
}

void menu_add_owner(struct menu *menu, struct view *view, int value)
{
    struct ownership found = ownership_of_selected(view);
    if (found.is_known) {
        struct line proof = {0};
        line_add(&proof, ROLE_NORMAL, "  ");
        line_add_name(&proof, ROLE_NORMAL, text_string(&found.proof), PROOF_WIDTH);
        menu_add(menu, text_string(&found.verdict), found.proof.length ? "change" : NULL, value);
        if (found.proof.length)
            menu_add(menu, text_string(&proof.text), NULL, value);
        line_deinit(&proof);
    }
    ownership_deinit(&found);
}

void flip_owner(struct view *view, int value UNUSED)
{
    struct browser *browser = view->browser;
    struct ownership found = ownership_of_selected(view);
    if (found.proof.length) {
        explorer_remember_question(explorer_of(browser));
        vec_push(&browser->question.filters.owners,
                 {found.is_library, xstrdup(text_string(&found.proof))});
        browser_say(browser, "--%s %s", found.is_library ? "own" : "library",
                    text_string(&found.proof));
        explorer_refocus(explorer_of(browser));
    } else {
        browser_say(browser, "This row is no function of a known file or object");
    }
    ownership_deinit(&found);
}
