#include "sites/python.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/lock.h"
#include "os/module.h"
#include "os/table.h"

#define MOST_FRAMES 16
#define MOST_OUTSIDE_BINDING 6

/* Generated code can make any number of frames. Past this many, a new one gives no Python line. */
#define MOST_RECORDS 32768

#define PYTHON(X)                                                                                  \
    X(int, Py_IsInitialized, (void))                                                               \
    X(void, Py_IncRef, (void *))                                                                   \
    X(void, Py_DecRef, (void *))                                                                   \
    X(void *, PyGILState_GetThisThreadState, (void))                                               \
    X(void *, PyInterpreterState_Head, (void))                                                     \
    X(int, PyGILState_Ensure, (void))                                                              \
    X(void, PyGILState_Release, (int))                                                             \
    X(void, PyErr_Fetch, (void **, void **, void **))                                              \
    X(void, PyErr_Restore, (void *, void *, void *))                                               \
    X(void, PyErr_Clear, (void))                                                                   \
    X(void *, PyEval_GetFrame, (void))                                                             \
    X(int, PyFrame_GetLineNumber, (void *))                                                        \
    X(void *, PyObject_GetAttrString, (void *, const char *))                                      \
    X(void *, PyDict_GetItemString, (void *, const char *))                                        \
    X(void *, PyUnicode_EncodeFSDefault, (void *))                                                 \
    X(const char *, PyBytes_AsString, (void *))

static struct {
#define FIELD(type, name, params) type(*name) params;
    PYTHON(FIELD)
    void *(*running_state)(void);
    void *(*main_interpreter)(void);                           /* NULL before 3.7 */
    int (*disable_collector)(void), (*enable_collector)(void); /* NULL except in 3.10 and 3.11 */
    bool is_3_12;                                              /* or later */
    void *none;
} py;

/* The module that holds the interpreter. It is set once all of the above is. */
static const void *_Atomic interpreter;

struct record {
    struct python_frame frame;
    struct record_key {
        const struct python_frame *caller;
        uintptr_t line;
        uint64_t names; /* their hash */
    } key;
    UT_hash_handle hh;
    char text[];
};

static struct record *records;

/* A frame as it was read. The names are bytes objects, or NULL. */
struct reading {
    void *module, *function, *file;
    int line;
};

/* Before 3.12, making a frame object can start a collection, which would run finalizers inside the
 * program's call. Later versions collect only between instructions. They must be left alone: the
 * switch is shared by all threads, so without a GIL it could be left off for good. */
static void bind_collector(void)
{
    const unsigned long *version = real_dlsym(RTLD_DEFAULT, "Py_Version");
    py.is_3_12 = version && *version >= 0x030c0000;
    if (py.is_3_12)
        return;
    py.disable_collector = (int (*)(void))real_dlsym(RTLD_DEFAULT, "PyGC_Disable");
    py.enable_collector = (int (*)(void))real_dlsym(RTLD_DEFAULT, "PyGC_Enable");
}

void python_start(void)
{
    bool whole = true;
#define BIND(type, name, params)                                                                   \
    whole = whole && (py.name = (type(*) params)real_dlsym(RTLD_DEFAULT, #name));
    PYTHON(BIND)
    if (whole) {
        void *since_3_13 = real_dlsym(RTLD_DEFAULT, "PyThreadState_GetUnchecked");
        py.running_state = (void *(*)(void))(
            since_3_13 ? since_3_13 : real_dlsym(RTLD_DEFAULT, "_PyThreadState_UncheckedGet"));
        py.main_interpreter = (void *(*)(void))real_dlsym(RTLD_DEFAULT, "PyInterpreterState_Main");
        bind_collector();
        py.none = real_dlsym(RTLD_DEFAULT, "_Py_NoneStruct");
    }
    dlerror();
    if (py.running_state && py.none) {
        module_pin((const void *)py.Py_IsInitialized);
        interpreter = module_of((const void *)py.Py_IsInitialized);
    }
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool python_is_binding(const char *path)
{
    const char *name = file_name(path);
    return starts_with(name, "libffi") || starts_with(name, "_ctypes.") ||
           starts_with(name, "_cffi_backend.") || strstr(path, "/pyopencl/_cl.");
}

struct python_entry python_entry(const void *const *frames, unsigned count)
{
    if (!interpreter)
        return (struct python_entry){0};
    struct module module;
    module_find(frames[0], &module);

    /* The interpreter never calls OpenCL. If its module does, that is a program that embeds it. */
    unsigned native = module.id == interpreter ? count : 1;
    while (native < count && module_of(frames[native]) != interpreter)
        native++;
    return (struct python_entry){native, python_is_binding(module.path)};
}

static const char *text_of(void *bytes)
{
    return bytes ? py.PyBytes_AsString(bytes) : "";
}

/* This goes by the module's name, since a user's own folder may well be called pyopencl. */
static bool in_package(const struct reading *reading, const char *package)
{
    const char *module = text_of(reading->module);
    size_t length = strlen(package);
    return !strncmp(module, package, length) && (!module[length] || module[length] == '.');
}

/* PyOpenCL generates a function for each kernel, and gives it a file name in angle brackets. */
static bool in_binding(const struct reading *reading)
{
    static const char *const packages[] = {"pyopencl", "ctypes", "cffi",
                                           "tinygrad.runtime.support.c"};
    for (size_t i = 0; i < COUNT(packages); i++)
        if (in_package(reading, packages[i]))
            return true;
    const char *file = text_of(reading->file);
    return *file == '<' && strstr(file, "pyopencl");
}

static bool in_test_runner(const struct reading *reading)
{
    return in_package(reading, "_pytest") || in_package(reading, "unittest");
}

static void release(const struct reading *reading)
{
    py.Py_DecRef(reading->module);
    py.Py_DecRef(reading->function);
    py.Py_DecRef(reading->file);
}

static void *checked(void *result)
{
    if (!result)
        py.PyErr_Clear();
    return result;
}

static void *attribute(void *object, const char *name)
{
    return object ? checked(py.PyObject_GetAttrString(object, name)) : NULL;
}

static void *encode(void *string)
{
    return string ? checked(py.PyUnicode_EncodeFSDefault(string)) : NULL;
}

static struct reading read_frame(void *frame)
{
    void *globals = attribute(frame, "f_globals"), *code = attribute(frame, "f_code");
    void *function = attribute(code, "co_name"), *file = attribute(code, "co_filename");
    struct reading reading = {encode(globals ? py.PyDict_GetItemString(globals, "__name__") : NULL),
                              encode(function), encode(file), py.PyFrame_GetLineNumber(frame)};
    py.Py_DecRef(file);
    py.Py_DecRef(function);
    py.Py_DecRef(code);
    py.Py_DecRef(globals);
    return reading;
}

static unsigned read_frames(struct reading readings[MOST_FRAMES])
{
    unsigned count = 0, outside = 0;
    void *frame = py.PyEval_GetFrame();
    py.Py_IncRef(frame);
    while (frame && frame != py.none && count < MOST_FRAMES && outside < MOST_OUTSIDE_BINDING) {
        readings[count] = read_frame(frame);
        if (outside && in_test_runner(&readings[count])) {
            release(&readings[count]);
            break;
        }
        outside += !in_binding(&readings[count++]);
        void *caller = attribute(frame, "f_back");
        py.Py_DecRef(frame);
        frame = caller;
    }
    py.Py_DecRef(frame);
    return count;
}

static struct record *add_record(const struct record_key *key, const struct python_frame *frame)
{
    size_t size = strlen(frame->module) + strlen(frame->function) + strlen(frame->file) + 3;
    struct record *record =
        HASH_COUNT(records) < MOST_RECORDS ? malloc(sizeof *record + size) : NULL;
    if (!record)
        return NULL;
    *record = (struct record){.frame = *frame, .key = *key};
    char *function = stpcpy(record->text, frame->module) + 1;
    char *file = stpcpy(function, frame->function) + 1;
    stpcpy(file, frame->file);
    record->frame.module = record->text;
    record->frame.function = function;
    record->frame.file = file;
    HASH_ADD(hh, records, key, sizeof *key, record);
    if (HASH_ADDED(record))
        return record;
    free(record);
    return NULL;
}

static const struct python_frame *keep(const struct reading *reading,
                                       const struct python_frame *caller)
{
    struct python_frame frame = {caller,
                                 text_of(reading->module),
                                 text_of(reading->function),
                                 text_of(reading->file),
                                 reading->line > 0 ? reading->line : 0,
                                 in_binding(reading)};
    struct record_key key = {caller, (uintptr_t)frame.line,
                             hash_text(hash_text(HASH_START, frame.function), frame.file)};
    struct record *record;
    lock();
    HASH_FIND(hh, records, &key, sizeof key, record);
    if (!record)
        record = add_record(&key, &frame);
    unlock();
    return record ? &record->frame : NULL;
}

static const struct python_frame *capture_with_gil(void)
{
    void *type, *value, *traceback; /* a destructor may call OpenCL while an exception is raised */
    py.PyErr_Fetch(&type, &value, &traceback);

    bool collecting = py.disable_collector && py.disable_collector();
    struct reading readings[MOST_FRAMES];
    const struct python_frame *frame = NULL;
    for (unsigned i = read_frames(readings); i-- > 0;) {
        frame = keep(&readings[i], frame);
        release(&readings[i]);
    }
    if (collecting)
        py.enable_collector();
    py.PyErr_Restore(type, value, traceback);
    return frame;
}

/* Before 3.12 the running state is the whole process's. If it is not the thread's first, it may yet
 * be one that the thread has in a sub-interpreter, and then taking the GIL would never return. */
static bool may_hold_gil(void)
{
    return py.running_state() &&
           (!py.main_interpreter || py.PyInterpreterState_Head() != py.main_interpreter());
}

const struct python_frame *python_capture(bool may_take_gil)
{
    /* Python says that it is not initialised from the moment that it begins to shut down. */
    void *state = py.Py_IsInitialized() ? py.PyGILState_GetThisThreadState() : NULL;
    if (!state)
        return NULL;
    NO_CANCELLATION;
    void *running = py.running_state();
    if (running == state || (running && py.is_3_12))
        return capture_with_gil();
    if (!may_take_gil || may_hold_gil())
        return NULL;
    int gil = py.PyGILState_Ensure();
    const struct python_frame *frame = capture_with_gil();
    py.PyGILState_Release(gil);
    return frame;
}
