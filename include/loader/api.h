/* The OpenCL calls that the library wraps or makes, as types and tables built from api_table.h. */
#ifndef CLAUTOFLUSH_LOADER_API_H
#define CLAUTOFLUSH_LOADER_API_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

#include "os/base.h"

typedef void (*api_function)(void);
typedef void(CL_CALLBACK *event_callback)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *program_callback)(cl_program, void *);
typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *destructor_callback)(cl_mem, void *);
typedef void(CL_CALLBACK *native_kernel)(void *);
typedef void(CL_CALLBACK *svm_free_callback)(cl_command_queue, cl_uint, void **, void *);

/* Takes the parentheses off a list in the table. */
#define LIST(...) __VA_ARGS__

/* How a program reaches a call. */
enum linkage {
    EXPORTED,   /* a symbol of the loader, with a slot in the dispatch table */
    BY_ADDRESS, /* only through clGetExtensionFunctionAddress* or dlsym */
    UNWRAPPED,  /* never through us: the library only calls it */
};

enum call_kind {
    KIND_OTHER,
    KIND_LISTING, /* it only asks what there is, as programs do that never use OpenCL */
    KIND_BUILD,   /* it may run a compiler */
    KIND_QUERY,
    KIND_EVENT_WAIT,
    KIND_FINISH,

    /* The rest enqueue a command. */
    KIND_COMMAND,
    KIND_LAUNCH,
    KIND_READS,
    KIND_MAPS,
    KIND_MARKER,
    KIND_BARRIER,
    KIND_SIGNAL,
    KIND_COMMAND_BUFFER,
};

enum api_call {
#define CALL(type, name, ...) API_##name,
#include "loader/api_table.h"
    API_CALLS
};

#define CALL(type, name, linkage, kind, params, ...)                                               \
    typedef type(CL_API_CALL *name##_function) params;
#include "loader/api_table.h"

/* An implementation of each call, or NULL. */
union api {
    struct {
#define CALL(type, name, ...) name##_function name;
#include "loader/api_table.h"
    };
    api_function slot[API_CALLS];
};

#define DISPATCH_SLOTS (sizeof(cl_icd_dispatch) / sizeof(api_function))
#define DISPATCH_SLOT(name) (offsetof(cl_icd_dispatch, name) / sizeof(api_function))

struct api_row {
    const char *name;
    enum linkage linkage;
    enum call_kind kind;
    unsigned slot; /* in the loader's dispatch table; DISPATCH_SLOTS if it has none */
};

extern HIDDEN const struct api_row api_rows[API_CALLS];

/* Stands for the call that made an event which the library has no record of. */
extern HIDDEN const struct api_row api_unknown;

static inline bool api_names_command(const char *name)
{
    return strncmp(name, "clEnqueue", strlen("clEnqueue")) == 0;
}

/* The wrapped call of this name, or API_CALLS. */
enum api_call api_find(const char *name);

#endif
