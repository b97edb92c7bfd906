#include "script/python/python_template.h"

#include "base/string_pool.h"
#include "script/python/python_host.h"

#include <ctype.h>

enum { WRAP_COLUMN = 100 };

static const char opening[] =
    "\"\"\"A script for `perfdrill script -s` or `perf script -s`. Every handler is "
    "optional.\"\"\"\n"
    "import os\n"
    "import sys\n"
    "\n"
    "sys.path.append(os.environ[\"PERF_EXEC_PATH\"] + "
    "\"/scripts/python/Perf-Trace-Util/lib/Perf/Trace\")\n"
    "\n"
    "from perf_trace_context import *\n"
    "from Core import *\n"
    "\n\n"
    "def trace_begin():\n"
    "    print(\"in trace_begin\")\n"
    "\n\n"
    "def trace_end():\n"
    "    print(\"in trace_end\")\n"
    "\n\n"
    "def as_text(line):\n"
    "    \"\"\"Names come as they were recorded, and may hold control characters.\"\"\"\n"
    "    return \"\".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)\n"
    "\n\n"
    "def show(event_name, whole, **fields):\n"
    "    sample = whole[\"sample\"]\n"
    "    seconds, nanoseconds = divmod(sample[\"time\"], 1_000_000_000)\n"
    "    words = \" \".join(f\"{name}={value}\" for name, value in fields.items())\n"
    "    print(as_text(f\"{whole['comm']:16} {sample['tid']:7} {seconds}.{nanoseconds:09} "
    "{event_name} {words}\"))\n"
    "    for frame in whole[\"callchain\"]:\n"
    "        name = frame[\"sym\"][\"name\"] if \"sym\" in frame else \"[unknown]\"\n"
    "        print(f\"\\t{frame['ip']:16x} {as_text(name)}\")\n"
    "\n\n"
    "def process_event(whole):\n"
    "    \"\"\"A sample of any event but a tracepoint.\"\"\"\n"
    "    show(whole[\"ev_name\"], whole, period=whole[\"sample\"][\"period\"], "
    "symbol=whole.get(\"symbol\"))\n"
    "\n\n"
    "def trace_unhandled(event_name, context, fields, whole):\n"
    "    \"\"\"A tracepoint that has no handler of its own.\"\"\"\n"
    "    show(event_name, whole, fields=fields)\n";

static const char common_parameters[] =
    "event_name, context, common_cpu, common_secs, common_nsecs,\n"
    "        common_pid, common_comm, common_callchain,";

/* Python's keywords, and the names that a handler itself uses. */
static const char taken_names[] =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield __debug__ event_name context common_cpu common_secs common_nsecs common_pid "
    "common_comm common_callchain whole show flag_str symbol_str";

void python_identifier(struct text *text, size_t start)
{
    for (size_t i = start; i < text->length; i++) {
        unsigned char c = text->bytes[i];
        if (!isascii(c) || !isalnum(c) || (i == start && isdigit(c)))
            text->bytes[i] = '_';
    }
}

void python_handler_name(const struct tracepoint *tracepoint, struct text *out)
{
    size_t start = out->length;
    text_append(out, tracepoint->system);
    text_append(out, "__");
    text_append(out, tracepoint->name);
    python_identifier(out, start);
}

/* Gives each field a parameter of its own. They are the last of NAMES; this returns the first. */
static uint32_t name_parameters(const struct tracepoint *tracepoint, struct string_pool *names)
{
    for (const char *word = taken_names; *word; word += strspn(word, " ")) {
        string_pool_add_bytes(names, word, strcspn(word, " "));
        word += strcspn(word, " ");
    }
    uint32_t first = names->strings.count;
    struct text name = {0};
    vec_each (field, &tracepoint->fields) {
        text_clear(&name);
        text_append(&name, *field->name ? field->name : "_");
        python_identifier(&name, 0);
        while (string_pool_find(names, text_string(&name)) != NO_ID)
            text_printf(&name, "_%u", names->strings.count - first);
        string_pool_add(names, text_string(&name));
    }
    text_deinit(&name);
    return first;
}

/* The helper that turns the field's number into a name, or NULL. */
static const char *namer_of(const struct tracepoint *tracepoint, const char *field)
{
    vec_each (constant, &tracepoint->constants)
        if (!strcmp(constant->field, field))
            return constant->delimiter ? "flag_str" : "symbol_str";
    return NULL;
}

static void append_handler(const struct tracepoint *tracepoint, struct text *out)
{
    struct string_pool names = {0};
    uint32_t first = name_parameters(tracepoint, &names);
    text_append(out, "\n\ndef ");
    python_handler_name(tracepoint, out);
    text_printf(out, "(%s", common_parameters);
    size_t column = WRAP_COLUMN;
    for (uint32_t i = first; i < names.strings.count; i++) {
        const char *name = string_pool_get(&names, i);
        bool wraps = column + strlen(name) + 2 > WRAP_COLUMN - strlen(" whole):");
        text_printf(out, "%s %s,", wraps ? "\n       " : "", name);
        column = (wraps ? 7 : column) + strlen(name) + 2;
    }
    text_append(out, " whole):\n    show(event_name, whole");
    for (uint32_t i = first; i < names.strings.count; i++) {
        const char *name = string_pool_get(&names, i);
        const char *namer = namer_of(tracepoint, name);
        text_printf(out, ",\n         %s=", name);
        if (namer)
            text_printf(out, "%s(event_name, \"%s\", %s)", namer, name, name);
        else
            text_append(out, name);
    }
    text_append(out, ")\n");
    string_pool_deinit(&names);
}

void python_template(const struct recording *recording, const struct tracepoints *tracepoints,
                     struct text *out)
{
    struct intern_table written = {0};
    text_append(out, opening);
    vec_each (event, &recording->events) {
        const struct tracepoint *tracepoint = tracepoints_find(tracepoints, *event);
        uint32_t count = written.count;
        if (tracepoint && intern_u64(&written, (*event)->attr.config) == count)
            append_handler(tracepoint, out);
    }
    intern_deinit(&written);
}
