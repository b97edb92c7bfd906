#include "model/rows/key_table.h"

#include "model/keys/label_keys.h"
#include "model/keys/machine_keys.h"
#include "model/keys/package_key.h"
#include "model/keys/wait_keys.h"
#include "model/memory/type_keys.h"

const struct sort_key *sort_key_at(size_t index)
{
    const struct sort_key *tables[] = {basic_keys, branch_keys,  memory_keys,  label_keys,
                                       wait_keys,  package_keys, machine_keys, type_keys};
    for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
        for (const struct sort_key *key = tables[i]; key->name; key++)
            if (!index--)
                return key;
    return NULL;
}

const struct sort_key *sort_key_find(const char *name)
{
    const struct sort_key *abbreviated = NULL;
    const struct sort_key *key;
    for (size_t i = 0; *name && (key = sort_key_at(i)); i++) {
        if (!strcasecmp(key->name, name) || (key->alias && !strcasecmp(key->alias, name)))
            return key;
        if (!abbreviated && !strncasecmp(key->name, name, strlen(name)))
            abbreviated = key;
    }
    return abbreviated;
}
