/* Notes each kernel's name as it is created, because a hang report cannot ask a stuck driver. */
#include "kernels.h"

#include <stdlib.h>

#include "calls.h"
#include "life.h"
#include "records.h"

/* A note stays until the driver reuses its handle, or until it is the oldest of this many. */
#define MAX_NOTES 8192

struct note {
    const void *handle; /* a kernel or a program */
    struct kernel_info info;
    UT_hash_handle hh;
};

static struct note *notes;

static struct note *lookup(const void *handle)
{
    struct note *note;
    HASH_FIND_PTR(notes, &handle, note);
    return note;
}

void kernels_describe(cl_kernel kernel, struct kernel_info *info)
{
    const struct note *note = lookup(kernel);
    *info = note ? note->info : (struct kernel_info){0};
}

static struct kernel_info recall(const void *handle)
{
    struct kernel_info info;
    lock();
    kernels_describe((cl_kernel)handle, &info);
    unlock();
    return info;
}

static void remember(const void *handle, const struct kernel_info *info)
{
    KEEP_ERRNO;
    lock();
    struct note *note = lookup(handle);
    if (!note && HASH_COUNT(notes) >= MAX_NOTES)
        note = notes;
    if (note)
        HASH_DEL(notes, note);
    else
        note = malloc(sizeof *note);
    if (note) {
        *note = (struct note){.handle = handle, .info = *info};
        HASH_ADD_PTR(notes, handle, note);
        if (!HASH_ADDED(note))
            free(note);
    }
    unlock();
}

static void save(cl_program program, const char *flags, cl_uint header_count,
                 const cl_program *headers, const char **header_names)
{
    life_start();
    if (options.kernel_dir && program)
        remember(program,
                 &(struct kernel_info){.saved = kernel_dir_save(program, flags, header_count,
                                                                headers, header_names)});
}

cl_int on_clBuildProgram(UNUSED const void *caller, cl_program program, cl_uint count,
                         const cl_device_id *devices, const char *flags, program_callback callback,
                         void *data)
{
    save(program, flags, 0, NULL, NULL);
    return real.clBuildProgram(program, count, devices, flags, callback, data);
}

cl_int on_clCompileProgram(UNUSED const void *caller, cl_program program, cl_uint count,
                           const cl_device_id *devices, const char *flags, cl_uint header_count,
                           const cl_program *headers, const char **header_names,
                           program_callback callback, void *data)
{
    save(program, flags, headers && header_names ? header_count : 0, headers, header_names);
    return real.clCompileProgram(program, count, devices, flags, header_count, headers,
                                 header_names, callback, data);
}

cl_program on_clLinkProgram(UNUSED const void *caller, cl_context context, cl_uint count,
                            const cl_device_id *devices, const char *flags, cl_uint input_count,
                            const cl_program *inputs, program_callback callback, void *data,
                            cl_int *error)
{
    cl_program program = real.clLinkProgram(context, count, devices, flags, input_count, inputs,
                                            callback, data, error);
    if (program && options.kernel_dir && input_count && inputs) {
        struct kernel_info info = recall(inputs[0]);
        if (input_count > 1 && info.saved.kind != NOT_SAVED)
            info.saved.kind = SAVED_IN_PARTS;
        remember(program, &info);
    }
    return program;
}

static void created(cl_kernel kernel, cl_program program, const char *name)
{
    struct kernel_info info = recall(program);
    *stpncpy(info.name, name, sizeof info.name - 1) = '\0';
    remember(kernel, &info);
}

cl_kernel on_clCreateKernel(UNUSED const void *caller, cl_program program, const char *kernel_name,
                            cl_int *error)
{
    cl_kernel kernel = real.clCreateKernel(program, kernel_name, error);
    if (kernel && kernel_name)
        created(kernel, program, kernel_name);
    return kernel;
}

cl_int on_clCreateKernelsInProgram(UNUSED const void *caller, cl_program program, cl_uint room,
                                   cl_kernel *kernels, cl_uint *count_out)
{
    cl_uint own_count = 0, *count = kernels && !count_out ? &own_count : count_out;
    cl_int error = real.clCreateKernelsInProgram(program, room, kernels, count);
    KEEP_ERRNO;
    for (cl_uint i = 0; error == CL_SUCCESS && kernels && i < *count && i < room; i++) {
        char name[1024] = "";
        real.clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
        created(kernels[i], program, name);
    }
    return error;
}

cl_kernel on_clCloneKernel(UNUSED const void *caller, cl_kernel kernel, cl_int *error)
{
    cl_context context = NULL;
    if (kernel)
        real.clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof context, &context, NULL);
    cl_kernel clone = driver_api(driver_of_context(context))->clCloneKernel(kernel, error);
    if (clone) {
        struct kernel_info info = recall(kernel);
        remember(clone, &info);
    }
    return clone;
}
