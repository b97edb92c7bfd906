#include "fuzz.h"

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {
    {"file", fuzz_file},         {"pipe", fuzz_pipe},         {"compressed", fuzz_file},
    {"unwind", fuzz_unwind},     {"kallsyms", fuzz_kallsyms}, {"jit-map", fuzz_jit_map},
    {"jitdump", fuzz_jitdump},   {"elf", fuzz_elf},           {"dwp", fuzz_dwp},
    {"bundle", fuzz_bundle},     {"options", fuzz_options},   {"config", fuzz_config},
    {"theme", fuzz_theme},       {"trace", fuzz_trace},       {"tracepoint", fuzz_tracepoint},
    {"schedule", fuzz_schedule}, {"code", fuzz_code},         {"pprof", fuzz_import},
    {"folded", fuzz_import},     {"cpuprofile", fuzz_import}, {"side-folder", fuzz_side_folder},
};

/* libtraceevent leaks tokens of a format that it cannot parse, which is once for each format. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libtraceevent.so";
}

const char *fuzz_as_file(const uint8_t *bytes, size_t size)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0)
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd = memfd_create("input", MFD_CLOEXEC));
    fuzz_require(!ftruncate(fd, 0) && !lseek(fd, 0, SEEK_SET) && file_write_all(fd, bytes, size));
    return path;
}

char *fuzz_as_text(const uint8_t *bytes, size_t size)
{
    char *text = xcalloc(size + 1, 1);
    return size ? memcpy(text, bytes, size) : text;
}

void fuzz_touch(const char *string)
{
    volatile size_t length = string ? strlen(string) : 0;
    (void)length;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static fuzz_target *chosen;
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; !chosen && name && i < ARRAY_SIZE(targets); i++)
        if (!strcmp(name, targets[i].name))
            chosen = targets[i].run;
    if (!chosen)
        fatal("set FUZZ_TARGET to the name of a target");
    chosen(bytes, size);
    return 0;
}
