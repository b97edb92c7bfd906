#include "ui/menu.h"

static size_t count_items(void *context)
{
    return ((struct menu *)context)->items.count;
}

static void format_item(void *context, size_t row, int width, struct line *out)
{
    static const char *const marks[] = {" ", " [ ] ", " [x] "};
    const struct menu *menu = context;
    const struct menu_item *item = &menu->items.items[row];
    line_add(out, item->check == MENU_CHECKED ? ROLE_KEY : ROLE_DIM, marks[item->check]);
    int start = out->width;
    line_add_name(out, ROLE_NORMAL, item->label, width - start - 1);
    line_pad(out, start + menu->label_width + 2);
    line_add(out, ROLE_DIM, item->note);
    if (*item->note)
        line_cut(out, width - 1);
}

void menu_init(struct menu *menu, const char *title, menu_handler chosen, void *context)
{
    static const struct list_class class = {.count = count_items, .format = format_item};
    *menu = (struct menu){.title = xstrdup(title), .chosen = chosen, .context = context};
    menu->list = (struct list){.class = &class, .context = menu};
}

void menu_deinit(struct menu *menu)
{
    vec_each (item, &menu->items) {
        free(item->label);
        free(item->note);
    }
    vec_deinit(&menu->items);
    free(menu->title);
}

void menu_add(struct menu *menu, const char *label, const char *note, int value)
{
    vec_push(&menu->items, {xstrdup(label), xstrdup(note ?: ""), value, MENU_PLAIN});
    menu->label_width = MAX(menu->label_width, shown_width(label));
}

void menu_add_check(struct menu *menu, const char *label, const char *note, int value, bool checked)
{
    menu_add(menu, label, note, value);
    vec_last(&menu->items)->check = checked ? MENU_CHECKED : MENU_UNCHECKED;
}

void menu_draw(struct menu *menu, struct canvas canvas)
{
    int width = MIN(shown_width(menu->title), 60) + 6;
    vec_each (item, &menu->items)
        width = MAX(width, (item->check ? 10 : 6) + menu->label_width + shown_width(item->note));
    width = MIN(width, canvas.width);
    int height = (int)MIN(menu->items.count + 2, (size_t)canvas.height);
    struct canvas box = canvas_part(canvas, (canvas.width - width) / 2,
                                    (canvas.height - height) / 2, width, height);
    list_draw(&menu->list, canvas_box(box, menu->title));
    list_mark_overflow(&menu->list, box);
}
