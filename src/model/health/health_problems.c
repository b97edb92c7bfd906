#include "model/health/health_problems.h"

#include "symbols/objects/object_elf.h"

static const struct health_finding wordings[PROBLEMS] = {
    [BINARY_MISSING] = {"binary missing",
                        "run through a binary that is missing, so it has no symbols",
                        "run `perfdrill bundle` on the recording machine and open the bundle, or "
                        "name a copy of that machine's files with --symfs DIR"},
    [BINARY_MISMATCH] = {"binary mismatch",
                         "have no symbols because of a mismatch: the file is not the one that ran",
                         "add the right build with `perf buildid-cache --add FILE`, name its root "
                         "with --symfs DIR, or record again; --no-identity-check uses the file as "
                         "it is"},
    [BINARY_UNREADABLE] = {"binary unreadable",
                           "run through a binary that cannot be read, so it has no symbols",
                           "check the file's permissions, or name a good copy's root with --symfs "
                           "DIR"},
    [BINARY_STRIPPED] = {"no symbols", "are in a stripped binary and have no symbols",
                         "install its debug package (Debian: `find-dbgsym-packages FILE` names it; "
                         "Fedora: `dnf debuginfo-install FILE`), set DEBUGINFOD_URLS, or build "
                         "without -s and strip"},
    [DEBUG_MISMATCH] = {"debug file mismatch",
                        "are in a stripped binary and have no symbols because of a mismatch",
                        "replace the debug file or package with that of the build that ran"},
    [BETWEEN_SYMBOLS] = {"no symbols", "are in code that none of its binary's symbols covers",
                         "give assembly functions a .type and a .size, and link without "
                         "--discard-all"},
    [INSIDE_VDSO] = {"unnamed in vdso", "are in the vdso, whose inner functions have no names",
                     "none is needed: their callers show which clock or CPU call it was",
                     .never_warn = true},
    [JIT_UNNAMED] = {"no JIT symbols", "are in generated code that has no symbols",
                     "have the runtime write /tmp/perf-PID.map (node --perf-basic-prof; java "
                     "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit; python -X perf), and "
                     "keep it there or beside the recording"},
    [KERNEL_UNNAMED] = {"no kernel symbols", "are in kernel code that has no symbols here",
                        "copy /proc/kallsyms from the recording machine, as root and before it "
                        "reboots, and pass --kallsyms FILE; or pass its vmlinux with -k FILE"},
    [KERNEL_RESTRICTED] = {"kernel restricted",
                           "are in the kernel, whose addresses are restricted, and have no symbols",
                           "record and read as root, or run `sysctl kernel.kptr_restrict=0 "
                           "kernel.perf_event_paranoid=1` and record again"},
    [UNMAPPED] = {"unknown code", "are at addresses that no recorded mapping holds",
                  "if records were lost, record again with a larger buffer (-m); for a "
                  "process that was already running, raise --proc-map-timeout"},
    [CUT_BY_DUMP] =
        {"stacks cut", "have stacks truncated by the size of the stack dump",
         "record a larger dump, such as `perf record --call-graph dwarf,65528 COMMAND`"},
    [CUT_BY_LARGEST_DUMP] =
        {"stacks cut", "have stacks truncated, though perf's dump was its largest",
         "build with -fno-omit-frame-pointer and record with `perf record -g COMMAND`"},
    [CUT_BY_DEPTH] = {"stacks cut", "have stacks truncated at the depth limit",
                      "for -g, run `sysctl kernel.perf_event_max_stack=1024` and record again"},
    [NO_RULES] = {"no unwind tables", "have stacks that stop in code without unwind tables",
                  "build it with -fasynchronous-unwind-tables, or install its debug package"},
    [NO_FRAME_POINTERS] = {"no frame pointers",
                           "have stacks that break off in code without frame pointers",
                           "record with `perf record --call-graph dwarf COMMAND`, or build with "
                           "-fno-omit-frame-pointer"},
    [NOT_COPIED] = {"no user stack",
                    "have no user callers, since the kernel could not copy the stack",
                    "none is needed: this happens during exec and while a stack grows",
                    .never_warn = true},
    [BAD_STACKS] =
        {"stacks broken", "have stacks that could not be unwound to their end",
         "Self is still right; the usual cause is assembly, such as OpenSSL's, with wrong rules or "
         "with its frame below the stack pointer, which perf does not copy"},
    [ON_SYSTEM_STACK] = {"on system stack",
                         "have stacks that end on Go's system stack, without the goroutine",
                         "a dump holds only one stack, but Go's frame pointers lead across: record "
                         "with `perf record -g COMMAND`"},
    [CALLER_SKIPPED] =
        {"callers skipped",
         "lack a caller that cannot be told, above a function that had made no frame",
         "Self is still right; for every caller, record with `perf record "
         "--call-graph dwarf COMMAND`"},
    [LAST_TAIL_CALL_HIDDEN] = {"callers skipped",
                               "lack their direct caller, whose tail call cannot be told",
                               "Self is still right; for every caller, build with "
                               "-fno-optimize-sibling-calls"},
    [TAIL_CALL_HIDDEN] =
        {"tail calls", "lack an outer caller, whose tail call cannot be told",
         "this is usual in optimised code, and only that function's Children is too "
         "low; -fno-optimize-sibling-calls keeps its frame",
         .never_warn = true},
    [CALL_SITE_HIDDEN] =
        {"inferred calls",
         "have an inferred caller that makes several such calls, so its line is unknown",
         "only the Children of functions inlined there is too low; for those, record with `perf "
         "record --call-graph dwarf COMMAND`",
         .never_warn = true},
    [TAIL_CALL_POSSIBLE] =
        {"tail calls", "may lack a caller: an indirect call leads on directly, and by a tail call",
         "only the Children of the function that jumps may be too low; -fno-optimize-sibling-calls "
         "keeps its frame",
         .never_warn = true},
};

enum circumstance {
    WITH_DUMPS = 1 << 0,
    IN_GO = 1 << 1,
    IN_RUST = 1 << 2,
    IN_JIT = 1 << 3,
    WITH_SYMBOLS = 1 << 4, /* some were found for the object */
    WITH_DEBUGINFOD = 1 << 5,
    WITH_SYMFS = 1 << 6,
    WITH_KERNEL_FILE = 1 << 7, /* --kallsyms or -k */
    FROM_BUNDLE = 1 << 8,
};

static const char for_stripped_go[] = "build without -ldflags=-s, and do not strip";
static const char for_go_jumps[] = "none is needed: only wrappers and the runtime end in jumps";
static const char for_jit_stacks[] =
    "have the runtime keep frame pointers (java -XX:+PreserveFramePointer) or describe its frames "
    "(python -X perf_jit)";

/* For where the usual remedy has been tried, or cannot work. The first that fits is taken. */
static const struct {
    enum problem problem;
    unsigned circumstances; /* all of them */
    const char *remedy;
} special_remedies[] = {
    {BINARY_MISSING, WITH_SYMFS, "copy it from the recording machine to that path under --symfs"},
    {BINARY_MISSING, FROM_BUNDLE,
     "it was not found when the bundle was made; name a copy's root with --symfs DIR"},
    {BINARY_MISMATCH, WITH_SYMFS,
     "put the build that ran at that path under --symfs, or record again; --no-identity-check "
     "uses the file as it is"},
    {BINARY_UNREADABLE, WITH_SYMFS, "check the file's permissions, or copy it again"},
    {BINARY_STRIPPED, IN_GO, for_stripped_go},
    {BINARY_STRIPPED, IN_RUST, "set strip = false in Cargo's profile, and do not strip"},
    {BINARY_STRIPPED, WITH_DEBUGINFOD,
     "the debuginfod servers gave nothing for it; install its debug package, or build without -s "
     "and strip"},
    {BETWEEN_SYMBOLS, IN_GO, for_stripped_go},
    {JIT_UNNAMED, WITH_SYMBOLS,
     "the runtime's map does not cover this code; let the program end by itself, so that the map "
     "is whole (java: `jcmd PID Compiler.perfmap` rewrites it)"},
    {KERNEL_UNNAMED, WITH_SYMBOLS,
     "the kernel's symbols do not cover this code; it may be of a module or a BPF program that has "
     "been unloaded, so record with --kcore"},
    {KERNEL_UNNAMED, WITH_KERNEL_FILE,
     "the file that you named must be of the recorded kernel, and a kallsyms of the same boot and "
     "copied as root"},
    {CUT_BY_LARGEST_DUMP, IN_GO, "Go keeps frame pointers: record with `perf record -g COMMAND`"},
    {CUT_BY_LARGEST_DUMP, IN_RUST,
     "build with -C force-frame-pointers=yes and record with `perf record -g COMMAND`"},
    {CUT_BY_DEPTH, WITH_DUMPS, "Self is still right; only the outermost callers are missing"},
    {CALLER_SKIPPED, IN_GO,
     "Self is still right; the usual gap is the caller of runtime.systemstack or of other "
     "assembly, "
     "such as the collector's worker, and newer releases of Go keep most of those"},
    {LAST_TAIL_CALL_HIDDEN, IN_GO, for_go_jumps},
    {TAIL_CALL_HIDDEN, IN_GO, for_go_jumps},
    {CALL_SITE_HIDDEN, WITH_DUMPS, "only the Children of functions inlined there is too low"},
    {BAD_STACKS, IN_GO, "Go keeps frame pointers: record with `perf record -g COMMAND`"},
    {NO_RULES, IN_GO, "Go keeps frame pointers: record with `perf record -g COMMAND`"},
    {NO_RULES, IN_RUST, "build with -C force-unwind-tables=yes"},
    {NO_RULES, IN_JIT, for_jit_stacks},
    {NO_FRAME_POINTERS, IN_JIT, for_jit_stacks},
    {NO_FRAME_POINTERS, IN_GO | WITH_DUMPS,
     "build without -ldflags=-w, or record with `perf record -g COMMAND`"},
    {NO_FRAME_POINTERS, IN_GO, "record with `perf record --call-graph dwarf COMMAND`"},
    {NO_FRAME_POINTERS, IN_RUST | WITH_DUMPS, "build with -C force-unwind-tables=yes"},
    {NO_FRAME_POINTERS, IN_RUST,
     "record with `perf record --call-graph dwarf COMMAND`, or build with "
     "-C force-frame-pointers=yes"},
    {NO_FRAME_POINTERS, WITH_DUMPS,
     "it has no unwind tables either: build it with -fasynchronous-unwind-tables, or install its "
     "debug package"},
};

static unsigned language_of_section(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    const char *name = gelf_getshdr(section, &header) ? elf_section_name(elf, &header) : NULL;
    if (name && (!strcmp(name, ".go.buildinfo") || !strcmp(name, ".note.go.buildid")))
        return IN_GO;
    Elf_Data *data = name && !strcmp(name, ".comment") ? elf_rawdata(section, NULL) : NULL;
    return data && data->d_buf && memmem(data->d_buf, data->d_size, "rustc ", 6) ? IN_RUST : 0;
}

static unsigned language_of(struct object *object)
{
    struct elf_handle handle;
    if (object_kind(object) != OBJECT_FILE || !object_open_elf(object, ELF_BINARY, false, &handle))
        return 0;
    unsigned language = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(handle.elf, section));)
        language |= language_of_section(handle.elf, section);
    elf_handle_deinit(&handle);
    return language;
}

static unsigned circumstances_of(struct object *culprit, uint32_t dump_size)
{
    const char *servers = getenv("DEBUGINFOD_URLS");
    unsigned found = (dump_size ? WITH_DUMPS : 0) | (servers && *servers ? WITH_DEBUGINFOD : 0);
    if (!culprit)
        return found;
    const struct object_status *status = object_known_status(culprit);
    const struct symbol_options *options = objects_options_of(culprit);
    found |= (options->symfs ? WITH_SYMFS : 0) | (options->bundle_dir ? FROM_BUNDLE : 0) |
             (options->kallsyms || options->vmlinux ? WITH_KERNEL_FILE : 0);
    return found | language_of(culprit) | (object_kind(culprit) == OBJECT_JIT ? IN_JIT : 0) |
           (status && status->state == OBJECT_FINE ? WITH_SYMBOLS : 0);
}

struct health_finding health_problem_wording(enum problem problem, struct object *culprit,
                                             uint32_t dump_size)
{
    struct health_finding finding = wordings[problem];
    unsigned circumstances = circumstances_of(culprit, dump_size);
    for (size_t i = ARRAY_SIZE(special_remedies); i-- > 0;)
        if (special_remedies[i].problem == problem &&
            !(special_remedies[i].circumstances & ~circumstances))
            finding.remedy = special_remedies[i].remedy;
    return finding;
}
