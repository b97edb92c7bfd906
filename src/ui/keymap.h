/* Which key does what. A keymap file has lines such as `print = p P` under a scope's name. Several
 * scopes apply at once, and where more than one binds a key, the line read last has it. */
#pragma once

#include "base/ini_file.h"
#include "base/vec.h"

#include <stdint.h>

/* An action is whatever the keymap's user takes it for, and lies in one scope. */
struct binding {
    uint32_t key;
    const void *action;
};

struct keymap {
    /* The action called NAME in SCOPE, or NULL with ERROR set. */
    const void *(*find_action)(const char *scope, const char *name, struct error *error);
    VEC(struct binding) bindings;
};

/* Says whether an action's scope applies. */
typedef bool (*action_test)(const void *context, const void *action);

/* Gives ACTION the keys of ENTRY, apart by spaces, in place of its old ones. */
bool keymap_bind(struct keymap *keymap, const void *action, const struct ini_entry *entry,
                 struct error *error);
/* Takes one line of a keymap file; KEYMAP is a `struct keymap`. */
bool keymap_take_entry(void *keymap, const struct ini_entry *entry, struct error *error);
/* The action that KEY runs, or NULL. */
const void *keymap_action(const struct keymap *keymap, uint32_t key, action_test applies,
                          const void *context);
/* The Nth key that runs ACTION, or 0 after the last. */
uint32_t keymap_key(const struct keymap *keymap, const void *action, size_t index,
                    action_test applies, const void *context);
void keymap_deinit(struct keymap *keymap);
