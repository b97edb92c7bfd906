#include "symbols/objects/running_kernel.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/memory.h"
#include "symbols/elf/build_id.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_NOTE = 1 << 16 };

static void list_map(struct build_id id, uint64_t start, uint64_t end, const char *name,
                     struct text *out)
{
    char hex[BUILD_ID_TEXT_SIZE];
    text_printf(out, "%s %16" PRIx64 " %16" PRIx64 " [", build_id_format(&id, hex), start, end);
    text_append_escaped(out, name);
    text_append(out, "]\n");
}

static void list_image(struct text *out)
{
    uint64_t start = 0, end = 0;
    char *line = NULL;
    size_t room = 0;
    FILE *symbols = fopen("/proc/kallsyms", "re");
    while (symbols && getline(&line, &room, symbols) > 0) {
        const char *name = strrchr(line, ' ') ?: "";
        if (!strcmp(name, " _text\n") || (!start && !strcmp(name, " _stext\n")))
            start = strtoull(line, NULL, 16);
        if (!strcmp(name, " _edata\n") || (!end && !strcmp(name, " _etext\n")))
            end = strtoull(line, NULL, 16);
    }
    if (symbols)
        fclose(symbols);
    free(line);
    list_map(running_kernel_build_id(), start, end, "kernel.kallsyms", out);
}

/* LINE is "NAME SIZE USERS DEPENDENTS STATE 0xADDRESS". */
static void list_module(char *line, struct text *out)
{
    const char *address = strstr(line, " 0x") ?: "0";
    uint64_t start = strtoull(address, NULL, 16);
    const char *name = strsep(&line, " ");
    struct error ignored;
    size_t size = 0;
    char *path = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", name);
    char *note = file_read_whole(path, LARGEST_NOTE, &size, &ignored);
    list_map(build_id_in_notes(note, size, false), start, start + strtoull(line ?: "", NULL, 10),
             name, out);
    free(note);
    free(path);
}

void running_kernel_list_maps(struct text *out)
{
    list_image(out);
    char *line = NULL;
    size_t room = 0;
    FILE *modules = fopen("/proc/modules", "re");
    while (modules && getline(&line, &room, modules) > 0)
        list_module(line, out);
    if (modules)
        fclose(modules);
    free(line);
}
