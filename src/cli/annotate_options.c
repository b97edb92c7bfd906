#include "cli/annotate_options.h"

static const char *const syntaxes[] = {"att", "intel", NULL};
static const char *const modes[] = {"assembly", "mixed", "source", NULL};
static const char *const percent_types[] = {"local-period", "local-hits", "global-period",
                                            "global-hits", NULL};
static const char *const offset_levels[] = {"1", "2", "3", NULL};
static const char *const units[] = {"percent", "period", "samples", NULL};

static bool parse_syntax(void *field, const char *value, struct error *error)
{
    int place = option_pick(syntaxes, value, error);
    *(bool *)field = place == 1;
    return place >= 0;
}

static bool parse_mode(void *field, const char *value, struct error *error)
{
    int place = option_pick(modes, value, error);
    *(enum listing_mode *)field = LISTING_ASSEMBLY + place;
    return place >= 0;
}

static bool parse_source(void *field, const char *value, struct error *error)
{
    bool shown;
    return option_bool(&shown, value, error) &&
           parse_mode(field, shown ? "mixed" : "assembly", error);
}

static bool parse_hidden_source(void *field, const char *value, struct error *error)
{
    bool hidden;
    return option_bool(&hidden, value, error) && parse_source(field, hidden ? "no" : "yes", error);
}

static bool parse_percent_type(void *field, const char *value, struct error *error)
{
    int place = option_pick(percent_types, value, error);
    *(struct percent_type *)field = (struct percent_type){place >= 2, place % 2 == 1};
    return place >= 0;
}

static bool parse_offset_level(void *field, const char *value, struct error *error)
{
    int place = option_pick(offset_levels, value, error);
    *(enum offsets_shown *)field = MAX(place, 0);
    return place >= 0;
}

static bool parse_unit(void *field, const char *value, struct error *error)
{
    int place = option_pick(units, value, error);
    *(enum cost_unit *)field = MAX(place, 0);
    return place >= 0;
}

static bool switch_unit(enum cost_unit *field, enum cost_unit unit, const char *value,
                        struct error *error)
{
    bool wanted;
    if (!option_bool(&wanted, value, error))
        return false;
    if (wanted || *field == unit)
        *field = wanted ? unit : COST_PERCENT;
    return true;
}

bool option_unit_samples(void *field, const char *value, struct error *error)
{
    return switch_unit(field, COST_SAMPLES, value, error);
}

bool option_unit_period(void *field, const char *value, struct error *error)
{
    return switch_unit(field, COST_PERIOD, value, error);
}

static bool print_syntax(const void *field, struct text *out)
{
    text_append(out, syntaxes[*(const bool *)field]);
    return true;
}

static bool print_mode(const void *field, struct text *out)
{
    enum listing_mode mode = *(const enum listing_mode *)field;
    text_append(out, mode ? modes[mode - LISTING_ASSEMBLY] : "");
    return mode;
}

static bool print_percent_type(const void *field, struct text *out)
{
    const struct percent_type *type = field;
    text_append(out, percent_types[2 * type->global + type->hits]);
    return true;
}

static bool print_offset_level(const void *field, struct text *out)
{
    text_append(out, offset_levels[*(const enum offsets_shown *)field]);
    return true;
}

static bool print_unit(const void *field, struct text *out)
{
    text_append(out, units[*(const enum cost_unit *)field]);
    return true;
}

#define FIELD(parser, field) OPTION_FIELD(parser, struct annotate_options, field)

const struct option_spec annotate_rows[] = {
    {"source", 0, NULL, "show source lines among the instructions", FIELD(parse_source, mode)},
    {"listing", 0, "KIND", "what to list; source alone has the cost of each line",
     FIELD(parse_mode, mode), .print = print_mode, .values = modes},
    {"disassembler-style", 'M', "SYNTAX", "the syntax of x86 instructions (att)",
     FIELD(parse_syntax, intel_syntax), .config = "annotate.disassembler_style",
     .print = print_syntax, .values = syntaxes},
    {"asm-raw", 0, NULL, "show the bytes of each instruction", FIELD(option_bool, bytes)},
    {"percent-type", 0, "TYPE", "what percentages count, and of what (local-period)",
     FIELD(parse_percent_type, percent), .print = print_percent_type, .values = percent_types},
    {"prefix", 0, "FOLDER", "where the sources are now", FIELD(option_string, prefix)},
    {"prefix-strip", 0, "N", "drop N leading folders of a source's path before adding the prefix",
     FIELD(option_unsigned, prefix_strip)},
    {"objdump", 0, "PROGRAM", "the objdump to ask about instructions that the libraries lack",
     FIELD(option_string, objdump), .config = "annotate.objdump"},
    {"full-paths", 'P', NULL, "name binaries and sources by their whole paths",
     FIELD(option_bool, full_paths)},
    {"unit", 0, "UNIT", "how costs are given (percent)", FIELD(parse_unit, unit),
     .print = print_unit, .values = units},
    {"raw-form", 0, NULL, "show addresses and operands as objdump does",
     FIELD(option_bool, raw_form)},
    {"offsets", 0, NULL, "show offsets in the function, and not addresses (the default)",
     FIELD(option_not, full_addresses), .config = "annotate.use_offset"},
    {"offset-level", 0, "N", "show offsets at 1: jump targets, 2: calls too, 3: every instruction",
     FIELD(parse_offset_level, offsets), .print = print_offset_level,
     .config = "annotate.offset_level"},
    {"arrows", 0, NULL, "draw the jump under the cursor (the default)",
     FIELD(option_not, hide_arrows), .config = "annotate.jump_arrows"},
    {"jump-sources", 0, NULL, "count the jumps to each target", FIELD(option_bool, jump_sources),
     .config = "annotate.show_nr_jumps"},
    {"line-numbers", 0, NULL, "number source lines (the default)",
     FIELD(option_not, hide_line_numbers), .config = "annotate.show_linenr"},
    {"locations", 0, NULL, "show file and line beside instructions", FIELD(option_bool, locations)},
    {"cycle-ranges", 0, NULL, "show the least and most cycles of each block",
     FIELD(option_bool, cycle_ranges)},
    {FIELD(parse_hidden_source, mode), .config = "annotate.hide_src_code"},
    {FIELD(option_unit_samples, unit), .config = "annotate.show_nr_samples"},
    {FIELD(option_unit_period, unit), .config = "annotate.show_total_period"},
    {0},
};
