#include "print/export/table_writer.h"

#include "base/escape.h"
#include "print/export/quoting.h"
#include "print/text/layout.h"

const struct table_syntax csv_syntax = {false, "", "\n", "", text_append_csv};
const struct table_syntax jsonl_syntax = {true, "{", "}\n", "null", text_append_json};

void table_deinit(struct table *table)
{
    vec_deinit(&table->columns);
    text_deinit(&table->line);
    text_deinit(&table->raw);
    text_deinit(&table->escaped);
}

void table_add_columns(struct table *table, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vec_push(&table->columns, names[i]);
}

const char *table_escape(struct table *table, const char *raw)
{
    text_clear(&table->escaped);
    text_append_escaped(&table->escaped, raw);
    return text_string(&table->escaped);
}

struct text *table_next_cell(struct table *table)
{
    text_append(&table->line, table->next_column ? "," : table->syntax->line_start);
    if (table->syntax->names_each_cell) {
        text_append_json(&table->line,
                         table_escape(table, table->columns.items[table->next_column]));
        text_append_char(&table->line, ':');
    }
    table->next_column++;
    return &table->line;
}

void table_put_string(struct table *table, const char *raw)
{
    struct text *line = table_next_cell(table);
    table->syntax->append_string(line, table_escape(table, raw));
}

void table_put_raw(struct table *table)
{
    table_put_string(table, text_string(&table->raw));
    text_clear(&table->raw);
}

void table_put_number(struct table *table, uint64_t number, bool present)
{
    if (present)
        text_append_decimal(table_next_cell(table), number, 0, ' ');
    else
        text_append(table_next_cell(table), table->syntax->absent);
}

bool table_end_line(struct table *table)
{
    text_append(&table->line, table->syntax->line_end);
    table->next_column = 0;
    return layout_flush(&table->line, table->stream);
}

void table_write_heading(struct table *table)
{
    if (table->syntax->names_each_cell)
        return;
    vec_each (column, &table->columns)
        table_put_string(table, *column);
    table_end_line(table);
}
