#include "symbols/dwarf/debug_data.h"

#include "symbols/dwarf/globals.h"

void debug_data_destroy(struct debug_data *data)
{
    if (!data)
        return;
    file_index_destroy(data->index);
    intern_deinit(&data->type_entries);
    intern_deinit(&data->function_entries);
    vec_deinit(&data->types);
    vec_deinit(&data->functions);
    arena_deinit(&data->arena);
    free(data);
}
