#include "script/tracepoints/trace_trial.h"

#include "config.h"

#ifdef HAVE_LIBTRACEEVENT
#include <errno.h>
#include <event-parse.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRIAL_CPU_SECONDS = 5 };

struct tep_event *format_parse(struct tep_handle *handle, const struct format_file *file)
{
    struct tep_event *format = NULL;
    if (file->size <= MAX_FORMAT_SIZE)
        tep_parse_format(handle, &format, file->text, file->size, file->system);
    /* One whose `print fmt` was not understood still has its fields. */
    return format && format->tep ? format : NULL;
}

/* The library reads every sample's type through its first format, so all must agree on that. */
static bool is_sound(struct tep_handle *handle, const struct format_file *file, uint8_t *raw)
{
    struct tep_event *format = format_parse(handle, file);
    const struct tep_format_field *type =
        format ? tep_find_common_field(format, "common_type") : NULL;
    if (!type || type->offset || type->size != sizeof(uint16_t) || (uint64_t)format->id != file->id)
        return false;
    if (format->format.nr_common + format->format.nr_fields > MAX_FORMAT_FIELDS)
        return false;
    uint16_t id = format->id;
    id = tep_read_number(handle, &id, sizeof id);
    memcpy(raw, &id, sizeof id);
    struct tep_record record = {.data = raw, .size = RECORD_MAX_SIZE};
    struct text text = {0};
    format_print(format, &record, &text);
    text_deinit(&text);
    return true;
}

static _Noreturn void try_formats(const struct tracing_data *data, size_t first, int verdicts)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_DUMPABLE, 0);
    setrlimit(RLIMIT_CPU, &(struct rlimit){TRIAL_CPU_SECONDS, TRIAL_CPU_SECONDS});
    verdicts = fcntl(verdicts, F_DUPFD, STDERR_FILENO + 1);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    uint8_t *raw = xcalloc(RAW_REACH, 1);
    for (size_t i = first; i < data->formats.count; i++) {
        struct tep_handle *handle = formats_handle(data);
        bool sound = is_sound(handle, &data->formats.items[i], raw);
        tep_free(handle);
        if (write(verdicts, &sound, 1) != 1)
            break;
    }
    _exit(0);
}

/* Has a child process fill SOUND from FIRST on, and returns where it stopped. */
static size_t run_trial(const struct tracing_data *data, size_t first, uint8_t *sound)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return first;
    pid_t child = fork();
    if (!child)
        try_formats(data, first, ends[1]);
    close(ends[1]);
    size_t next = first;
    for (ssize_t got;
         (got = TEMP_FAILURE_RETRY(read(ends[0], sound + next, data->formats.count - next))) > 0;)
        next += got;
    close(ends[0]);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return next;
}

struct tep_handle *formats_handle(const struct tracing_data *data)
{
    struct tep_handle *handle = tep_alloc();
    if (!handle)
        out_of_memory();
    tep_set_loglevel(TEP_LOG_NONE);
    tep_set_file_bigendian(handle, data->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_local_bigendian(handle, HOST_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(handle, data->long_size);
    return handle;
}

void formats_keep_sound(struct tracing_data *data)
{
    uint8_t *sound = NEW(uint8_t, data->formats.count);
    size_t next = 0, kept = 0;
    for (int trials = 0; next < data->formats.count && trials < MAX_FORMAT_CRASHES; trials++)
        next = run_trial(data, next, sound) + 1;
    for (size_t i = 0; i < data->formats.count; i++)
        if (sound[i])
            data->formats.items[kept++] = data->formats.items[i];
    data->formats.count = kept;
    free(sound);
}
#endif
