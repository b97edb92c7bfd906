#include "browser/views/samples/sample_columns.h"

#include "browser/kit/format.h"
#include "model/machine/place.h"
#include "model/waiting/waits.h"

enum { GAP = 2, WIDEST_NAME = 100, ROOM_FOR_LONG_TEXT = 30 };

/* In their order on the screen. Those that can be very long come last. */
static const struct column {
    enum field field;
    const char *heading;
    bool is_number;
    int narrowest; /* that it may be squeezed to; 0 if it is never cut */
    enum role role;
} all_columns[] = {
    {FIELD_TIME, "Seconds", .is_number = true},
    {FIELD_TOD, "Time of day", .role = ROLE_NORMAL},
    {FIELD_COMM, "Command", .narrowest = 10},
    {FIELD_PID, "PID", .is_number = true},
    {FIELD_TID, "TID", .is_number = true},
    {FIELD_CPU, "CPU", .is_number = true},
    {FIELD_MISC, "Mode", .role = ROLE_NORMAL},
    {FIELD_EVENT, "Event", .narrowest = 22},
    {FIELD_PERIOD, "Period", .is_number = true},
    {FIELD_LENGTH, "Length", .is_number = true},
    {FIELD_STATE, "State", .role = ROLE_NORMAL},
    {FIELD_WEIGHT, "Weight", .is_number = true},
    {FIELD_INS_LAT, "Latency", .is_number = true},
    {FIELD_RETIRE_LAT, "Retire", .is_number = true},
    {FIELD_IP, "Address", true, .role = ROLE_ADDRESS},
    {FIELD_SYM, "Symbol", .narrowest = 20},
    {FIELD_WAKER, "Woken by", .narrowest = 24},
    {FIELD_WAITS_IN, "Waits in", .narrowest = 12},
    {FIELD_DSO, "Object", .narrowest = 10, .role = ROLE_OBJECT},
    {FIELD_SRCLINE, "Source", .narrowest = 14, .role = ROLE_LOCATION},
    {FIELD_DATA_SRC, "Access", .role = ROLE_NORMAL},
    {FIELD_ADDR, "Data", .narrowest = 24, .role = ROLE_ADDRESS},
    {FIELD_PHYS_ADDR, "Physical", true, .role = ROLE_ADDRESS},
    {FIELD_DATA_PAGE_SIZE, "Data page", .is_number = true},
    {FIELD_CODE_PAGE_SIZE, "Code page", .is_number = true},
    {FIELD_CGROUP, "Cgroup", .narrowest = 12},
    {FIELD_INSNLEN, "Length", .role = ROLE_NORMAL},
    {FIELD_INSN, "Bytes", .role = ROLE_NORMAL},
    {FIELD_DISASM, "Instruction", .role = ROLE_MNEMONIC},
    {FIELD_TRACE, "Trace", .role = ROLE_NORMAL},
    {FIELD_IREGS, "Registers", .role = ROLE_NORMAL},
    {FIELD_UREGS, "User registers", .role = ROLE_NORMAL},
    {FIELD_BRSTACKSYM, "Branches", .role = ROLE_NORMAL},
};

/* The first column after COLUMN, which may be NULL, that shows one of FIELDS; or NULL. */
static const struct column *next_column(const struct column *column, field_set fields)
{
    for (column = column ? column + 1 : all_columns; column < all_columns + ARRAY_SIZE(all_columns);
         column++)
        if (fields & FIELD_BIT(column->field))
            return column;
    return NULL;
}

static field_set fields_of(const struct profile *profile, uint32_t only_event)
{
    field_set fields = 0;
    for (uint32_t event = 0; event < profile->event_count; event++) {
        if (only_event == NO_ID ? !profile->events[event].total.samples : event != only_event)
            continue;
        for (const struct column *column = NULL; (column = next_column(column, ~0ULL));)
            if (shows_field(&profile->events[event], profile->events[event].recorded,
                            column->field))
                fields |= FIELD_BIT(column->field);
    }
    return fields;
}

field_set available_fields(const struct profile *profile)
{
    field_set fields = fields_of(profile, NO_ID) | FIELD(SYMOFF) | FIELD(DSOFF);
    return profile->inputs[0]->recording->features.clock.present ? fields : fields & ~FIELD(TOD);
}

static bool has_sampled_events(const struct profile *profile)
{
    for (size_t i = 0; i < profile->event_count; i++)
        if (profile->events[i].total.samples &&
            !event_has_field(profile->events[i].recorded, FIELD_TRACE))
            return true;
    return false;
}

field_set usual_fields(const struct profile *profile, uint32_t event)
{
    field_set present = fields_of(profile, event);
    field_set fields = FIELD(TIME) | FIELD(COMM) | FIELD(TID) | FIELD(CPU) | FIELD(TRACE) |
                       FIELD(SYMOFF) | (event == NO_ID ? FIELD(EVENT) : 0);
    if (event != NO_ID && profile->events[event].is_derived) {
        const struct waits *waits = profile_waits(profile, profile->input_count - 1);
        bool of_wakers = !strcmp(profile->events[event].name, wait_event_names[WAIT_WAKERS]);
        return FIELD(TIME) | FIELD(TID) | FIELD(LENGTH) | FIELD(STATE) | FIELD(SYM) |
               (of_wakers                                ? FIELD(COMM)
                : waits && waits->has_event[WAIT_WAKERS] ? FIELD(WAKER) | FIELD(WAITS_IN)
                                                         : FIELD(WAITS_IN));
    }
    /* A tracepoint always fires at the same address. */
    if (present & FIELD(TRACE))
        fields |= event == NO_ID && has_sampled_events(profile) ? FIELD(SYM) : 0;
    else if (present & FIELD(WEIGHT))
        fields |= FIELD(SYM) | FIELD(WEIGHT) | FIELD(DATA_SRC) | FIELD(ADDR);
    else if (event != NO_ID && event_names_addr(profile->events[event].recorded))
        fields |= FIELD(SYM) | FIELD(DSO) | FIELD(ADDR);
    else
        fields |= FIELD(SYM) | FIELD(DSO) | FIELD(PERIOD);
    return fields & (present | FIELD(SYMOFF));
}

void sample_columns_measure(struct sample_columns *columns, struct sample_cells *cells)
{
    for (const struct column *column = NULL; (column = next_column(column, columns->fields));) {
        int width = shown_width(sample_cell(cells, column->field, columns->fields));
        columns->natural[column->field] = MAX(columns->natural[column->field], width);
    }
}

/* The column that can best spare a cell, or NULL. Other names give way sooner than symbols. */
static const struct column *most_spacious(const struct sample_columns *columns)
{
    const struct column *best = NULL;
    int most = 0;
    for (const struct column *column = NULL; (column = next_column(column, columns->fields));) {
        int spare = column->narrowest ? columns->widths[column->field] - column->narrowest : 0;
        spare *= column->field == FIELD_SYM ? 1 : 4;
        if (spare > most) {
            best = column;
            most = spare;
        }
    }
    return best;
}

void sample_columns_fit(struct sample_columns *columns, int width, struct line *heading)
{
    int excess = 1 - GAP - width;
    columns->is_uncut = width == LIST_PRINT_WIDTH;
    for (const struct column *column = NULL; (column = next_column(column, columns->fields));) {
        int natural = MAX(columns->natural[column->field], (int)strlen(column->heading));
        columns->widths[column->field] = column->narrowest ? MIN(natural, WIDEST_NAME) : natural;
        /* A long text scrolls sideways, and does not squeeze the names for all of its length. */
        excess += (column->narrowest ? columns->widths[column->field]
                                     : MIN(natural, ROOM_FOR_LONG_TEXT)) +
                  GAP;
    }
    for (const struct column *column; excess > 0 && (column = most_spacious(columns)); excess--)
        columns->widths[column->field]--;
    int x = 1;
    for (const struct column *column = NULL; (column = next_column(column, columns->fields));) {
        line_pad(heading, x);
        line_add_right(heading, ROLE_HEADING, column->heading,
                       column->is_number ? columns->widths[column->field] : 0);
        x += columns->widths[column->field] + GAP;
    }
}

void sample_columns_add_row(const struct sample_columns *columns, struct sample_cells *cells,
                            const struct pattern *search, struct line *out)
{
    const struct profile *profile = cells->formats->profile;
    int x = 1;
    for (const struct column *column = NULL; (column = next_column(column, columns->fields));) {
        const char *cell = sample_cell(cells, column->field, columns->fields);
        int width = columns->widths[column->field];
        enum role role = column->role;
        if (column->field == FIELD_SYM)
            role = function_role(
                profile_function(profile, profile_frame(profile, cells->frame)->function));
        if (search && pattern_matches(search, cell))
            role = ROLE_MATCH;
        line_pad(out, MAX(x, out->width + 1));
        if (column->narrowest && !columns->is_uncut)
            line_add_name(out, role, cell, width);
        else
            line_add_right(out, role, cell, column->is_number ? width : 0);
        x += width + GAP;
    }
}

field_set fields_with_columns(field_set fields)
{
    field_set shown = 0;
    for (const struct column *column = NULL; (column = next_column(column, fields));)
        shown |= FIELD_BIT(column->field);
    return shown;
}
