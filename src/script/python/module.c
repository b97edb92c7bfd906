/* The interface of script/python/interpreter.h, on libpython. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "script/python/interpreter.h"

enum { MAX_CONTEXT_FUNCTIONS = 16 };

/* There is one interpreter in a process. */
static const struct context_function *context_functions;
static void *host;
static PyObject *globals, *context;

static PyObject *object(struct value *value)
{
    return (PyObject *)value;
}

/* Making a value fails only for lack of memory. */
static struct value *made(PyObject *result)
{
    if (!result) {
        PyErr_Print();
        exit(1);
    }
    return (struct value *)result;
}

static bool succeeded(PyObject *result)
{
    if (!result)
        PyErr_Print();
    Py_XDECREF(result);
    return result;
}

static PyObject *call_context_function(PyObject *index, PyObject *arguments)
{
    Py_ssize_t count = PyTuple_GET_SIZE(arguments);
    PyObject *last = count ? PyTuple_GET_ITEM(arguments, count - 1) : Py_None;
    const char *text = PyUnicode_Check(last) ? PyUnicode_AsUTF8(last) : NULL;
    if (PyErr_Occurred())
        return NULL;
    return object(context_functions[PyLong_AsLong(index)].call(host, text));
}

static void add_context_module(void)
{
    static PyMethodDef methods[MAX_CONTEXT_FUNCTIONS];
    struct value *names =
        (struct value *)PyModule_GetDict(object(made(PyImport_AddModule("perf_trace_context"))));
    for (long i = 0; i < MAX_CONTEXT_FUNCTIONS && context_functions[i].name; i++) {
        PyObject *index = object(made(PyLong_FromLong(i)));
        methods[i] =
            (PyMethodDef){context_functions[i].name, call_context_function, METH_VARARGS, NULL};
        perfdrill_interpreter.set(names, methods[i].ml_name,
                                  made(PyCFunction_New(&methods[i], index)));
        Py_DECREF(index);
    }
    context = object(made(PyCapsule_New(host, NULL, NULL)));
    PyDict_SetItemString(object(names), "perf_script_context", context);
    PyDict_SetItemString(globals, "perf_script_context", context);
}

static bool initialize(const struct interpreter_setup *setup)
{
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.parse_argv = 0;
    config.install_signal_handlers = 0; /* a closed output is to end us quietly */
    config.configure_c_stdio = 0;
    /* Python seeks its standard library from here; by default that would be from the script's
     * folder or the current one, which may have come with the recording. */
    PyStatus status = PyConfig_SetBytesString(&config, &config.program_name, PYTHON_PROGRAM);
    if (!PyStatus_Exception(status))
        status = PyConfig_SetBytesArgv(&config, (Py_ssize_t)setup->argument_count,
                                       (char *const *)setup->arguments);
    if (!PyStatus_Exception(status))
        status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (PyStatus_Exception(status))
        fprintf(stderr, "Python cannot start: %s\n", status.err_msg ?: "it exited");
    return !PyStatus_Exception(status);
}

static void add_to_path(const char *folder, Py_ssize_t position)
{
    PyObject *entry = object(made(PyUnicode_DecodeFSDefault(folder)));
    PyList_Insert(PySys_GetObject("path"), position, entry);
    Py_DECREF(entry);
}

static bool start(const struct interpreter_setup *setup)
{
    if (!initialize(setup))
        return false;
    context_functions = setup->functions;
    host = setup->host;
    globals = PyModule_GetDict(object(made(PyImport_AddModule("__main__"))));
    add_context_module();
    add_to_path(setup->script_folder, 0);
    if (setup->library_folder)
        add_to_path(setup->library_folder, PY_SSIZE_T_MAX);
    const char *path = setup->arguments[0];
    perfdrill_interpreter.set((struct value *)globals, "__file__",
                              made(PyUnicode_DecodeFSDefault(path)));
    return succeeded(PyRun_File(setup->script, path, Py_file_input, globals, globals));
}

static bool finish(void)
{
    if (!Py_IsInitialized())
        return true;
    Py_CLEAR(context);
    return !Py_FinalizeEx();
}

static bool flush(void)
{
    PyObject *output = PySys_GetObject("stdout");
    return !output || !PyObject_HasAttrString(output, "flush") ||
           succeeded(PyObject_CallMethod(output, "flush", NULL));
}

static struct value *handler(const char *name)
{
    PyObject *found = PyDict_GetItemString(globals, name);
    return found && PyCallable_Check(found) ? (struct value *)found : NULL;
}

static bool is_set(const char *variable)
{
    PyObject *found = PyDict_GetItemString(globals, variable);
    bool truth = found && PyObject_IsTrue(found) > 0;
    PyErr_Clear();
    return truth;
}

static size_t parameter_count(struct value *function)
{
    if (!PyFunction_Check(object(function)))
        return 0;
    return ((PyCodeObject *)PyFunction_GetCode(object(function)))->co_argcount;
}

static struct value *tuple(struct value *list)
{
    struct value *result = made(PyList_AsTuple(object(list)));
    Py_DECREF(object(list));
    return result;
}

static struct value *share(struct value *value)
{
    Py_INCREF(object(value));
    return value;
}

static bool call(struct value *function, struct value *argument_list)
{
    /* The handler may delete itself. */
    PyObject *held = object(share(function)), *arguments = object(tuple(argument_list));
    bool fine = succeeded(PyObject_CallObject(held, arguments));
    Py_DECREF(arguments);
    Py_DECREF(held);
    return fine;
}

static struct value *shared_context(void)
{
    return share((struct value *)context);
}

static struct value *none(void)
{
    return share((struct value *)Py_None);
}

static struct value *boolean(bool truth)
{
    return made(PyBool_FromLong(truth));
}

static struct value *integer(int64_t number)
{
    return made(PyLong_FromLongLong(number));
}

static struct value *natural(uint64_t number)
{
    return made(PyLong_FromUnsignedLongLong(number));
}

static struct value *string(const char *text, size_t size)
{
    return made(PyUnicode_DecodeUTF8(text ?: "", (Py_ssize_t)size, "backslashreplace"));
}

static struct value *bytes(const void *start_at, size_t size)
{
    return made(PyBytes_FromStringAndSize(start_at, (Py_ssize_t)size));
}

static struct value *byte_array(const void *start_at, size_t size)
{
    return made(PyByteArray_FromStringAndSize(start_at, (Py_ssize_t)size));
}

static struct value *list(void)
{
    return made(PyList_New(0));
}

static struct value *dictionary(void)
{
    return made(PyDict_New());
}

static void append(struct value *into, struct value *item)
{
    if (PyList_Append(object(into), object(item)))
        made(NULL);
    Py_DECREF(object(item));
}

static void set(struct value *into, const char *key, struct value *item)
{
    PyObject *name = object(string(key, strlen(key)));
    if (PyDict_SetItem(object(into), name, object(item)))
        made(NULL);
    Py_DECREF(name);
    Py_DECREF(object(item));
}

static size_t length(struct value *of)
{
    return PyList_GET_SIZE(object(of));
}

const struct interpreter perfdrill_interpreter = {
    .start = start,
    .finish = finish,
    .flush = flush,
    .handler = handler,
    .is_set = is_set,
    .parameter_count = parameter_count,
    .call = call,
    .context = shared_context,
    .none = none,
    .boolean = boolean,
    .integer = integer,
    .natural = natural,
    .string = string,
    .bytes = bytes,
    .byte_array = byte_array,
    .list = list,
    .tuple = tuple,
    .dictionary = dictionary,
    .append = append,
    .set = set,
    .length = length,
};
