#include "trampolines.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ARENA_SIZE = 1 << 16, SLOT_SIZE = 32 };

/* Both keep a frame pointer. src/symbols/unwind/runtime_rules.c knows the pattern by its size. */
#if defined __x86_64__
#define PATTERN "endbr64\n push %rbp\n mov %rsp, %rbp\n call *%rcx\n pop %rbp\n ret\n"
#define ON_STACK                                                                                   \
    "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"                                 \
    "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"                                                \
    "mov %r8, %rsp\n call *%rcx\n leave\n .cfi_def_cfa %rsp, 8\n ret\n"
#elif defined __aarch64__
#define PATTERN "stp x29, x30, [sp, -16]!\n mov x29, sp\n blr x3\n ldp x29, x30, [sp], 16\n ret\n"
#define ON_STACK                                                                                   \
    "stp x29, x30, [sp, -16]!\n .cfi_def_cfa_offset 16\n .cfi_offset x29, -16\n"                   \
    ".cfi_offset x30, -8\n mov x29, sp\n .cfi_def_cfa_register x29\n"                              \
    "mov sp, x4\n blr x3\n mov sp, x29\n ldp x29, x30, [sp], 16\n .cfi_def_cfa sp, 0\n ret\n"
#else
#define PATTERN ""
#define ON_STACK ""
#endif

__asm__(".pushsection .rodata\n .balign 4\n .hidden pattern, pattern_end\n"
        ".globl pattern, pattern_end\n pattern:\n" PATTERN "pattern_end:\n .popsection\n"
        ".pushsection .text\n .balign 16\n .globl evaluate_on_stack\n .hidden evaluate_on_stack\n"
        ".type evaluate_on_stack, %function\n evaluate_on_stack:\n .cfi_startproc\n" ON_STACK
        ".cfi_endproc\n .size evaluate_on_stack, . - evaluate_on_stack\n .popsection");
extern const char pattern[], pattern_end[];

static size_t pattern_size;
static ssize_t extra_index; /* where a code object keeps its trampoline */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *next_slot, *arena_end;
static _Atomic bool has_made_map;

/* What the child inherits stays in the parent's map, so it needs an arena of its own. */
static void start_anew_in_child(void)
{
    next_slot = arena_end;
    has_made_map = false;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

bool trampolines_init(void)
{
    pattern_size = (size_t)(pattern_end - pattern);
    return pattern_size && (extra_index = PyUnstable_Eval_RequestCodeExtraIndex(NULL)) >= 0 &&
           !pthread_atfork(NULL, NULL, start_anew_in_child);
}

/* The second half keeps the kernel from reporting it as one with a parent's arena beside it. */
static bool add_arena(void)
{
    size_t size = 2 * (size_t)ARENA_SIZE;
    char *arena = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (arena == MAP_FAILED)
        return false;
    for (size_t slot = 0; slot < ARENA_SIZE; slot += SLOT_SIZE)
        memcpy(arena + slot, pattern, pattern_size);
    __builtin___clear_cache(arena, arena + ARENA_SIZE);
    if (mprotect(arena, ARENA_SIZE, PROT_READ | PROT_EXEC)) {
        munmap(arena, size);
        return false;
    }
    next_slot = arena;
    arena_end = arena + ARENA_SIZE;
    return true;
}

static char *take_slot(void)
{
    pthread_mutex_lock(&lock);
    char *slot = next_slot != arena_end || add_arena() ? next_slot : NULL;
    if (slot)
        next_slot += SLOT_SIZE;
    pthread_mutex_unlock(&lock);
    return slot;
}

/* Bytes, or NULL. */
static object *text_of(object *code, const char *attribute)
{
    object *text = PyObject_GetAttrString(code, attribute);
    object *bytes = text ? PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape") : NULL;
    Py_DecRef(text);
    Py_DecRef(PyErr_GetRaisedException());
    return bytes;
}

/* Once `record` has gathered the map, nobody would remove another. */
static void append_to_map(const char *line, size_t length)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    int creates = has_made_map ? 0 : O_CREAT;
    int fd = open(path, O_WRONLY | creates | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    has_made_map = true;
    (void)!write(fd, line, length);
    close(fd);
}

static void list_in_map(const char *slot, object *code)
{
    object *name = text_of(code, "co_qualname");
    object *file = text_of(code, "co_filename");
    char *line;
    int length = asprintf(&line, "%zx %zx py::%s:%s\n", (size_t)slot, pattern_size,
                          name ? PyBytes_AsString(name) : "?", file ? PyBytes_AsString(file) : "?");
    if (length > 0) {
        for (char *end; (end = strchr(line, '\n')) != line + length - 1;)
            *end = '?';
        append_to_map(line, (size_t)length);
        free(line);
    }
    Py_DecRef(file);
    Py_DecRef(name);
}

static object *call_plainly(thread_state *thread, call_frame *frame, int is_throwing,
                            evaluator *function)
{
    return function(thread, frame, is_throwing);
}

static void *add_trampoline(object *code)
{
    object *pending = PyErr_GetRaisedException();
    char *slot = take_slot();
    if (slot)
        list_in_map(slot, code);
    void *made = slot ?: (void *)call_plainly;
    PyUnstable_Code_SetExtra(code, extra_index, made);
    PyErr_SetRaisedException(pending);
    return made;
}

trampoline *trampoline_of(call_frame *frame)
{
    object *code = PyUnstable_InterpreterFrame_GetCode(frame);
    void *found = NULL;
    PyUnstable_Code_GetExtra(code, extra_index, &found);
    found = found ?: add_trampoline(code);
    Py_DecRef(code);
    return (trampoline *)found;
}
