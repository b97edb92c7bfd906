/* Loaded into a recorded Python by sitecustomize.py. It sends each call through its function's
 * trampoline, without lowering the depth to which the program can recurse.
 *
 * A call from Python to Python normally stays within one run of the interpreter's loop. With an
 * evaluator such as this, each is a C call, which takes about 500 bytes of stack, and before 3.14
 * also counts against a fixed limit of C recursion. So the guard gives those counts back, and moves
 * deep calls to a larger stack. */
#include "trampolines.h"

#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    SHARE_OF_STACK = 8,     /* named calls may take one part in so many of a thread's own */
    SPARE_STACK = 1 << 30,  /* only what is used of it takes memory */
    STACK_FENCE = 1 << 16,  /* a page, of the largest size */
    UNITS_OF_A_FRAME = 2,   /* CPython's PY_EVAL_C_STACK_UNITS */
    UNITS_NOT_TRACED = 100, /* the first that go are not worth the time of asking why */
};

static interpreter *main_interpreter;
static object *activate, *deactivate; /* Python's own sys.*_stack_trampoline */
static size_t units_offset; /* of c_recursion_remaining in a thread's state; 0 from 3.14 */
static int usual_units;
static int unnamed_calls; /* that are running, in all threads */
static pthread_key_t spare_stack_key;

static __thread struct thread {
    uintptr_t floor, room; /* where named calls may run, on the stack that is in use */
    size_t size;           /* of the thread's own stack; 0 before its first call */
    char *spare_stack;
    bool is_on_spare;
    int units; /* that the innermost Python function has left */
} this_thread = {.units = INT_MAX};

static evaluator guarded_evaluator;

static bool replace_evaluator(evaluator *from, evaluator *to)
{
    bool is_there = _PyInterpreterState_GetEvalFrameFunc(main_interpreter) == from;
    if (is_there)
        _PyInterpreterState_SetEvalFrameFunc(main_interpreter, to);
    return is_there;
}

/* They take turns on a thread's stack by copying parts of it, so it must be all in one piece. */
static bool has_greenlets(void)
{
    object *pending = PyErr_GetRaisedException();
    object *modules = PySys_GetObject("modules"); /* the last finalizers run without any */
    bool has = modules && PyDict_GetItemString(modules, "greenlet");
    PyErr_SetRaisedException(pending);
    return has;
}

static object *evaluate_named(thread_state *thread, call_frame *frame, int is_throwing)
{
    return trampoline_of(frame)(thread, frame, is_throwing, _PyEval_EvalFrameDefault);
}

static void free_spare_stack(void *stack)
{
    munmap(stack, SPARE_STACK);
    this_thread.spare_stack = NULL;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) || limit.rlim_cur != RLIM_INFINITY;
}

/* Under a limit on memory, the program might miss what it takes. */
static bool find_spare_stack(struct thread *self)
{
    bool must_tell_python = Py_Version >= PYTHON_3(14);
    if (self->is_on_spare || self->size > SPARE_STACK / 2 ||
        (must_tell_python && !PyUnstable_ThreadState_SetStackProtection) || has_greenlets())
        return false;
    if (self->spare_stack || is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))
        return self->spare_stack;
    char *stack = mmap(NULL, SPARE_STACK, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return false;
    mprotect(stack, STACK_FENCE, PROT_NONE);
    pthread_setspecific(spare_stack_key, stack);
    self->spare_stack = stack;
    return true;
}

/* Below its last named call there is still as much as the thread began with. */
static object *evaluate_on_spare_stack(thread_state *thread, call_frame *frame, int is_throwing)
{
    struct thread *self = &this_thread;
    struct thread before = *self;
    char *bottom = self->spare_stack + STACK_FENCE;
    char *top = self->spare_stack + SPARE_STACK;
    self->floor = (uintptr_t)bottom + self->size;
    self->room = (uintptr_t)top - self->floor;
    self->is_on_spare = true;
    if (PyUnstable_ThreadState_SetStackProtection)
        PyUnstable_ThreadState_SetStackProtection(thread, bottom, (size_t)(top - bottom));
    object *result = evaluate_on_stack(thread, frame, is_throwing, evaluate_named, top);
    if (PyUnstable_ThreadState_ResetStackProtection)
        PyUnstable_ThreadState_ResetStackProtection(thread);
    *self = before;
    return result;
}

/* The last resort. An evaluator holds for all threads, so none is named until this returns. */
static object *evaluate_unnamed(thread_state *thread, call_frame *frame, int is_throwing)
{
    __atomic_add_fetch(&unnamed_calls, 1, __ATOMIC_SEQ_CST);
    replace_evaluator(guarded_evaluator, _PyEval_EvalFrameDefault);
    object *result = _PyEval_EvalFrameDefault(thread, frame, is_throwing);
    if (!__atomic_sub_fetch(&unnamed_calls, 1, __ATOMIC_SEQ_CST))
        replace_evaluator(_PyEval_EvalFrameDefault, guarded_evaluator);
    return result;
}

static void measure_stack(struct thread *self)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;
    if (!pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    self->size = size ?: SPARE_STACK / 2;
    self->room = size / SHARE_OF_STACK;
    self->floor = (uintptr_t)bottom + size - self->room;
}

static inline bool has_room(const struct thread *self)
{
    return (uintptr_t)__builtin_frame_address(0) - self->floor < self->room;
}

static __attribute__((noinline)) object *evaluate_without_room(thread_state *thread,
                                                               call_frame *frame, int is_throwing)
{
    struct thread *self = &this_thread;
    if (!self->size)
        measure_stack(self);
    if (has_room(self))
        return evaluate_named(thread, frame, is_throwing);
    return find_spare_stack(self) ? evaluate_on_spare_stack(thread, frame, is_throwing)
                                  : evaluate_unnamed(thread, frame, is_throwing);
}

static inline object *evaluate(const struct thread *self, thread_state *thread, call_frame *frame,
                               int is_throwing)
{
    return (has_room(self) ? evaluate_named : evaluate_without_room)(thread, frame, is_throwing);
}

/* The loop resumes generators and coroutines by itself, and from 3.13 it calls __init__. With an
 * evaluator these go through one C function that counts. */
static __attribute__((noinline)) bool is_entered_by_loop(call_frame *frame)
{
    enum { GENERATOR = 0x20, COROUTINE = 0x80 };
    object *pending = PyErr_GetRaisedException();
    object *code = PyUnstable_InterpreterFrame_GetCode(frame);
    object *flags = PyObject_GetAttrString(code, "co_flags");
    object *name = PyObject_GetAttrString(code, "co_name");
    bool is_entered =
        (flags && PyLong_AsLong(flags) & (GENERATOR | COROUTINE)) ||
        (name && Py_Version >= PYTHON_3(13) && !PyUnicode_CompareWithASCIIString(name, "__init__"));
    Py_DecRef(name);
    Py_DecRef(flags);
    Py_DecRef(code);
    PyErr_SetRaisedException(pending);
    return is_entered;
}

/* The units that this call would not have taken without an evaluator. One that came through a C
 * function which counts, as from functools.cache, takes them either way. */
static inline int units_to_refund(const struct thread *self, int left, call_frame *frame)
{
    if (left >= self->units)
        return UNITS_OF_A_FRAME;
    if (left > usual_units - UNITS_NOT_TRACED)
        return 0;
    /* After a switch of greenlets, the caller is not known. */
    if (has_greenlets())
        return UNITS_OF_A_FRAME + 1;
    return left + 1 == self->units && is_entered_by_loop(frame) ? UNITS_OF_A_FRAME + 1 : 0;
}

static object *guarded_evaluator(thread_state *thread, call_frame *frame, int is_throwing)
{
    struct thread *self = &this_thread;
    if (!units_offset)
        return evaluate(self, thread, frame, is_throwing);
    int *left = (int *)((char *)thread + units_offset);
    int callers_units = self->units;
    int refund = units_to_refund(self, *left, frame);
    *left += refund;
    self->units = *left - UNITS_OF_A_FRAME;
    object *result = evaluate(self, thread, frame, is_throwing);
    *left -= refund;
    self->units = callers_units;
    return result;
}

/* The count is the field of a thread's state that a C call lowers. */
static bool find_units(void)
{
    int before[16];
    const int *fields = (const int *)PyThreadState_Get();
    memcpy(before, fields, sizeof before);
    if (Py_EnterRecursiveCall(""))
        return false;
    for (size_t i = 0; i < sizeof before / sizeof *before; i++) {
        if (fields[i] + 1L == before[i]) {
            units_offset = i * sizeof *fields;
            usual_units = before[i];
        }
    }
    Py_LeaveRecursiveCall();
    return units_offset;
}

/* A program that turns on Python's trampolines gets them as it would unrecorded. Some versions
 * refuse beside another evaluator. */
static object *activate_for_program(object *self, object *backend)
{
    (void)self;
    replace_evaluator(guarded_evaluator, _PyEval_EvalFrameDefault);
    return PyObject_CallFunction(activate, "(O)", backend);
}

/* They refuse this too, even if nothing is on. */
static object *deactivate_for_program(object *self, object *nothing)
{
    (void)self, (void)nothing;
    replace_evaluator(guarded_evaluator, _PyEval_EvalFrameDefault);
    object *result = PyObject_CallFunction(deactivate, NULL);
    replace_evaluator(_PyEval_EvalFrameDefault, guarded_evaluator);
    return result;
}

/* Returns the function of `sys` that it replaces. */
static object *stand_in(struct method *method)
{
    object *original = PySys_GetObject(method->name);
    Py_IncRef(original);
    object *function = original ? PyCFunction_NewEx(method, NULL, NULL) : NULL;
    if (function)
        PySys_SetObject(method->name, function);
    Py_DecRef(function);
    return original;
}

static void install(void)
{
    static struct method on = {"activate_stack_trampoline", activate_for_program, TAKES_ONE};
    static struct method off = {"deactivate_stack_trampoline", deactivate_for_program, TAKES_NONE};
    main_interpreter = PyInterpreterState_Get();
    /* Another evaluator is the user's choice, as with -X perf. */
    if ((Py_Version < PYTHON_3(14) && !find_units()) || !trampolines_init() ||
        pthread_key_create(&spare_stack_key, free_spare_stack) ||
        !replace_evaluator(_PyEval_EvalFrameDefault, guarded_evaluator))
        return;
    activate = stand_in(&on);
    deactivate = stand_in(&off);
}

__attribute__((visibility("default"))) object *PyInit_guard(void);

/* A module's layout differs between builds of Python, so none is made. Subinterpreters come here
 * too, and are left as they are. */
object *PyInit_guard(void)
{
    if (!main_interpreter)
        install();
    PyErr_SetString(PyExc_ImportError, "not a module");
    return NULL;
}
