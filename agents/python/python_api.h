/* The few parts of CPython that the guard uses, declared here since one build serves every version
 * from 3.12. The dynamic loader refuses the guard to a Python that lacks one. */
#pragma once

#include <sys/types.h>

typedef struct object object;
typedef struct thread_state thread_state;
typedef struct interpreter interpreter;
typedef struct call_frame call_frame;
typedef object *evaluator(thread_state *thread, call_frame *frame, int is_throwing);

enum { TAKES_NONE = 4, TAKES_ONE = 8 };

struct method {
    const char *name;
    object *(*function)(object *self, object *argument);
    int takes;
    const char *documentation;
};

#define PYTHON_3(minor) (3UL << 24 | (minor) << 16)

extern const unsigned long Py_Version;
extern object *PyExc_ImportError;

void Py_DecRef(object *value);
int Py_EnterRecursiveCall(const char *where);
void Py_IncRef(object *value);
void Py_LeaveRecursiveCall(void);
char *PyBytes_AsString(object *bytes);
object *PyCFunction_NewEx(struct method *method, object *self, object *module);
object *PyDict_GetItemString(object *dictionary, const char *key);
void PyErr_SetString(object *type, const char *message);
object *PyErr_GetRaisedException(void);
void PyErr_SetRaisedException(object *exception);
interpreter *PyInterpreterState_Get(void);
long PyLong_AsLong(object *value);
object *PyObject_CallFunction(object *function, const char *format, ...);
object *PyObject_GetAttrString(object *value, const char *name);
object *PySys_GetObject(const char *name);
int PySys_SetObject(const char *name, object *value);
thread_state *PyThreadState_Get(void);
object *PyUnicode_AsEncodedString(object *text, const char *encoding, const char *errors);
int PyUnicode_CompareWithASCIIString(object *value, const char *text);
int PyUnstable_Code_GetExtra(object *code, ssize_t index, void **extra);
int PyUnstable_Code_SetExtra(object *code, ssize_t index, void *extra);
ssize_t PyUnstable_Eval_RequestCodeExtraIndex(void (*free_extra)(void *));
object *PyUnstable_InterpreterFrame_GetCode(call_frame *frame);

/* NOLINTBEGIN(bugprone-reserved-identifier) */
evaluator _PyEval_EvalFrameDefault;
evaluator *_PyInterpreterState_GetEvalFrameFunc(interpreter *state);
void _PyInterpreterState_SetEvalFrameFunc(interpreter *state, evaluator *function);
/* NOLINTEND(bugprone-reserved-identifier) */

/* From 3.14.1. */
__attribute__((weak)) int PyUnstable_ThreadState_SetStackProtection(thread_state *thread,
                                                                    void *start, size_t size);
__attribute__((weak)) void PyUnstable_ThreadState_ResetStackProtection(thread_state *thread);
