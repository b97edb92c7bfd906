#include "config.h"
#include "model/machine/stack_reader.h"
#include "script/dlfilter/folders.h"
#include "script/fields/stack_judge.h"
#include "script/python/python_context.h"
#include "script/python/python_host.h"
#include "script/python/python_sample.h"
#include "script/python/python_template.h"
#include "script/tracepoints/trace_field.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define HELPERS_BELOW_EXEC_PATH "/scripts/python/Perf-Trace-Util/lib/Perf/Trace"

static bool failed_in(const struct python_host *host, const char *where, struct error *error)
{
    return error_set(error, "the script %s failed in %s", host->path, where);
}

/* The script must have that handler. */
static bool call(const struct python_host *host, const char *name, struct value *arguments,
                 struct error *error)
{
    return host->python->call(host->python->handler(name), arguments) ||
           failed_in(host, name, error);
}

/* The arguments are made only if there is a handler to take them over. */
#define CALL_IF_DEFINED(host, error, name, ...)                                                    \
    (!(host)->python->handler(name) || call(host, name, PYTHON_LIST(host, __VA_ARGS__), error))

static bool define_constant(struct python_host *host, const char *event,
                            const struct trace_constant *constant, struct error *error)
{
    const char *delimiter = constant->delimiter;
    return CALL_IF_DEFINED(host, error, delimiter ? "define_flag_field" : "define_symbolic_field",
                           python_string(host, event), python_string(host, constant->field),
                           delimiter ? python_string(host, delimiter) : NULL) &&
           CALL_IF_DEFINED(host, error, delimiter ? "define_flag_value" : "define_symbolic_value",
                           python_string(host, event), python_string(host, constant->field),
                           host->python->integer((int64_t)constant->value),
                           python_string(host, constant->name));
}

static struct value *field_value(const struct python_host *host, const struct trace_field *field)
{
    if (!field)
        return host->python->integer(host->full->sample->tid);
    struct trace_value value = trace_field_read(field, host->full);
    if (value.kind == TRACE_STRING)
        return host->python->string(value.bytes, value.size);
    if (value.kind == TRACE_BYTES)
        return host->python->byte_array(value.bytes, value.size);
    return field->is_signed ? host->python->integer((int64_t)value.number)
                            : host->python->natural(value.number);
}

/* A tracepoint's own handler gets the fields as arguments, and trace_unhandled as a dictionary. */
static bool call_tracepoint(struct python_host *host, const struct tracepoint *tracepoint,
                            const char *name, struct error *error)
{
    enum { BILLION = 1000000000 };
    const struct interpreter *python = host->python;
    const struct sample *sample = host->full->sample;
    const char *called = python->handler(name) ? name : "trace_unhandled";
    if (!python->handler(called))
        return true;
    char comm[COMM_BUFFER_SIZE];
    struct value *callchain = python_callchain(host);
    const struct {
        const char *name;
        struct value *value;
    } common[] = {
        {"common_cpu", python->integer(sample->cpu)},
        {"common_s", python->natural(sample->time / BILLION)},
        {"common_ns", python->natural(sample->time % BILLION)},
        {"common_pid", field_value(host, tracepoint_field(tracepoint, "common_pid"))},
        {"common_comm", python_string(host, sample_comm(host->full, comm))},
        {"common_callchain", callchain},
    };
    struct value *arguments = PYTHON_LIST(host, python_string(host, name), python->context());
    struct value *by_name = called == name ? NULL : python->dictionary();
    for (size_t i = 0; i < ARRAY_SIZE(common) + tracepoint->fields.count; i++) {
        const struct trace_field *field =
            i < ARRAY_SIZE(common) ? NULL : &tracepoint->fields.items[i - ARRAY_SIZE(common)];
        struct value *value = field ? field_value(host, field) : common[i].value;
        if (by_name)
            python->set(by_name, field ? field->name : common[i].name, value);
        else
            python->append(arguments, value);
    }
    if (by_name)
        python->append(arguments, by_name);
    if (python->parameter_count(python->handler(called)) == python->length(arguments) + 1)
        python->append(arguments, python_sample(host, python_callchain(host)));
    return call(host, called, arguments, error);
}

static bool pass_tracepoint(struct python_host *host, const struct tracepoint *tracepoint,
                            struct error *error)
{
    struct text name = {0};
    python_handler_name(tracepoint, &name);
    bool fine = true;
    uint32_t known = host->defined.count;
    if (intern_u64(&host->defined, host->full->sample->event->attr.config) == known)
        vec_each (constant, &tracepoint->constants)
            fine = fine && define_constant(host, text_string(&name), constant, error);
    fine = fine && call_tracepoint(host, tracepoint, text_string(&name), error);
    text_deinit(&name);
    return fine;
}

static bool pass_row(void *context, const char *handler, const struct cell *cells, size_t count,
                     struct error *error)
{
    const struct python_host *host = context;
    const struct interpreter *python = host->python;
    if (!python->handler(handler))
        return true;
    struct value *arguments = python->list();
    for (const struct cell *cell = cells; cell < cells + count; cell++)
        python->append(arguments, cell->kind == CELL_NUMBER ? python->integer(cell->number)
                                  : cell->kind == CELL_TEXT
                                      ? python_string(host, cell->bytes)
                                      : python->bytes(cell->bytes, cell->number));
    return call(host, handler, arguments, error);
}

static bool rows_passed(const struct python_host *host, struct error *error)
{
    if (host->rows.failed)
        *error = host->rows.error;
    return !host->rows.failed;
}

static bool pass_sample(struct consumer *consumer, const struct full_sample *full,
                        struct error *error)
{
    struct python_host *host = (struct python_host *)consumer;
    const struct tracepoint *tracepoint =
        tracepoints_find(host->request.tracepoints, full->sample->event);
    host->full = full;
    if (host->database && !tracepoint)
        database_take_sample(host->database, full);
    bool fine = tracepoint       ? pass_tracepoint(host, tracepoint, error)
                : host->database ? rows_passed(host, error)
                                 : CALL_IF_DEFINED(host, error, "process_event",
                                                   python_sample(host, python_callchain(host)));
    host->full = NULL;
    return fine;
}

static bool pass_sideband(struct consumer *consumer, const struct sideband *record,
                          struct error *error)
{
    struct python_host *host = (struct python_host *)consumer;
    __auto_type integer = host->python->integer;
    __auto_type natural = host->python->natural;
    if (host->database)
        database_take_sideband(host->database, record);
    else if (record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE) {
        const __auto_type change = &record->context_switch;
        return CALL_IF_DEFINED(host, error, "context_switch", natural(record->time),
                               integer(record->cpu), integer(record->pid), integer(record->tid),
                               integer(change->other_pid), integer(change->other_tid), integer(-1),
                               host->python->boolean(change->out),
                               host->python->boolean(change->preempted), integer(0), integer(-1));
    }
    if (record->type == RECORD_THROTTLE || record->type == RECORD_UNTHROTTLE)
        return CALL_IF_DEFINED(host, error,
                               record->type == RECORD_THROTTLE ? "throttle" : "unthrottle",
                               natural(record->throttle.time), natural(record->throttle.id),
                               natural(record->throttle.stream_id), integer(record->cpu),
                               integer(record->pid), integer(record->tid));
    if (record->type == RECORD_AUXTRACE_ERROR) {
        const __auto_type trouble = &record->auxtrace_error;
        return CALL_IF_DEFINED(host, error, "auxtrace_error", natural(trouble->type),
                               natural(trouble->code), integer(trouble->cpu), integer(trouble->pid),
                               integer(trouble->tid), natural(trouble->ip), natural(trouble->time),
                               python_string(host, trouble->message), natural(record->cpumode),
                               integer(0), integer(0));
    }
    return rows_passed(host, error);
}

static bool pass_round(struct consumer *consumer, const struct stat_count *counters, size_t count,
                       uint64_t time, struct error *error)
{
    struct python_host *host = (struct python_host *)consumer;
    const struct interpreter *python = host->python;
    struct text name = {0};
    bool fine = true;
    for (size_t i = 0; fine && i < count; i++) {
        const struct stat_count *counter = &counters[i];
        text_clear(&name);
        text_printf(&name, "stat__%s", counter->event->name);
        python_identifier(&name, 0);
        fine = CALL_IF_DEFINED(host, error, text_string(&name), python->integer(counter->cpu),
                               python->integer(counter->thread), python->natural(time),
                               python->natural(counter->value), python->natural(counter->enabled),
                               python->natural(counter->running));
    }
    text_deinit(&name);
    return fine && CALL_IF_DEFINED(host, error, "stat__interval", python->natural(time));
}

static bool flush(struct consumer *consumer, struct error *error)
{
    struct python_host *host = (struct python_host *)consumer;
    return host->python->flush() || failed_in(host, "writing its output", error);
}

static const struct interpreter *load_interpreter(struct error *error)
{
#ifdef HAVE_PYTHON
    char *path = shipped_path("src/script/python/python.so", PKGLIBDIR "/python.so");
    /* Python's own extension modules look for its symbols in the global scope. */
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    free(path);
    const struct interpreter *python = module ? dlsym(module, "perfdrill_interpreter") : NULL;
    if (!python)
        error_format(error, "cannot load Python: %s", dlerror());
    return python;
#else
    error_format(error, "this perfdrill was built without Python, so it cannot run scripts");
    return NULL;
#endif
}

static char *find_script(const char *name)
{
    for (const char *const *prefix = (const char *[]){"python:", "py:", NULL}; *prefix; prefix++)
        if (!strncasecmp(name, *prefix, strlen(*prefix)))
            name += strlen(*prefix);
    if (!strchr(name, '/') && access(name, F_OK) && perf_exec_path()) {
        char *path = xasprintf("%s/scripts/python/%s", perf_exec_path(), name);
        if (!access(path, F_OK))
            return path;
        free(path);
    }
    return xstrdup(name);
}

/* Scripts import Core and Util from below PERF_EXEC_PATH. Ours stand in where those are absent. */
static char *choose_helpers(void)
{
    char *perfs = xasprintf("%s" HELPERS_BELOW_EXEC_PATH, perf_exec_path() ?: PKGDATADIR);
    setenv("PERF_EXEC_PATH", perf_exec_path() ?: PKGDATADIR, true);
    if (!access(perfs, R_OK))
        return perfs;
    free(perfs);
    return shipped_path("src/script/python/helpers", PKGDATADIR "/python");
}

static bool run_top_level(struct python_host *host, FILE *script, struct error *error)
{
    VEC(const char *) words = {0};
    vec_push(&words, host->path);
    for (size_t i = 0; i < host->request.argument_count; i++)
        vec_push(&words, host->request.arguments[i]);
    char *helpers = choose_helpers(), *copy = xstrdup(host->path);
    bool fine = host->python->start(&(struct interpreter_setup){
        script, words.items, words.count, dirname(copy), helpers, context_functions, host});
    free(copy);
    free(helpers);
    vec_deinit(&words);
    return fine || failed_in(host, "its top level", error);
}

static bool start(struct python_host *host, struct error *error)
{
    const char *suffix = strrchr(host->path, '.') ?: "";
    if (!strcasecmp(suffix, ".pl") || !strncasecmp(host->path, "perl:", strlen("perl:")) ||
        !strncasecmp(host->path, "pl:", strlen("pl:")))
        return error_set(error, "%s: Perl scripts are not supported, only Python", host->path);
    struct stat status;
    if (!stat(host->path, &status) && S_ISDIR(status.st_mode))
        return error_set(error, "cannot open the script %s: %s", host->path, strerror(EISDIR));
    FILE *script = fopen(host->path, "re");
    if (!script)
        return error_set(error, "cannot open the script %s: %s", host->path, strerror(errno));
    host->python = load_interpreter(error);
    bool fine = host->python && run_top_level(host, script, error);
    fclose(script);
    fine = fine && CALL_IF_DEFINED(host, error, "trace_begin", NULL);
    host->rows = (struct row_sink){pass_row, host};
    if (fine && host->python->is_set("perf_db_export_mode"))
        host->database = database_create(
            &(struct database_request){host->request.input, host->request.stacks,
                                       host->python->is_set("perf_db_export_calls"),
                                       host->python->is_set("perf_db_export_callchains")},
            &host->rows);
    return fine && rows_passed(host, error);
}

struct consumer *python_script_start(const struct python_request *request, struct error *error)
{
    struct python_host *host = NEW(struct python_host, 1);
    host->consumer = (struct consumer){pass_sample, pass_sideband, pass_round, flush};
    host->request = *request;
    host->path = find_script(request->name);
    host->stacks = stack_reader_create(request->input);
    host->rewriter = stack_judge_create_for_rewriting(request->input, &request->stacks);
    atexit(cleanup_run); /* the script may call sys.exit */
    host->has_started = start(host, error);
    if (host->has_started)
        return &host->consumer;
    python_script_finish(&host->consumer, NULL);
    return NULL;
}

bool python_script_finish(struct consumer *script, struct error *error)
{
    struct python_host *host = (struct python_host *)script;
    host->rows.failed |= !error;
    if (host->database)
        database_finish(host->database);
    bool fine =
        error && rows_passed(host, error) && CALL_IF_DEFINED(host, error, "trace_end", NULL);
    if (host->python && !host->python->finish() && fine)
        fine = failed_in(host, "writing its output", error);
    stack_judge_destroy(host->rewriter);
    stack_reader_destroy(host->stacks);
    source_texts_deinit(&host->sources);
    intern_deinit(&host->defined);
    text_deinit(&host->scratch);
    free(host->path);
    free(host);
    return fine;
}
