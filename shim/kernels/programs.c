/* Programs and kernels, whose names and sources are noted for reports. */
#include <stdlib.h>

#include "kernels/kernels.h"
#include "observers/observers.h"

static void save(cl_program program, const char *flags, cl_uint header_count,
                 const cl_program *headers, const char **header_names)
{
    if (!program)
        return;
    /* A program that was loaded from a known binary keeps the note that leads to its source. For
     * any other, a note under this handle was left by a program that has been released. */
    struct kernel_info info = kernels_recall(program);
    size_t size = 0;
    kernels_ask_program(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    if (size > 1 || !info.from_binary)
        kernels_remember(
            program, &(struct kernel_info){.saved = kernel_dir_save(program, flags, header_count,
                                                                    headers, header_names)});
}

/* A program that compiles once and loads the binary, as tinygrad does, is traced to the source. */
static void note_binaries(cl_program program, unsigned char *const *binaries, size_t count)
{
    KEEP_ERRNO;
    struct kernel_info info = kernels_recall(program);
    size_t *sizes = calloc(count, sizeof *sizes);
    info.from_binary = true;
    if (sizes && (info.saved.kind == SAVED_SOURCE || info.saved.kind == SAVED_IN_PARTS))
        kernels_ask_program(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
    for (size_t i = 0; sizes && i < count; i++)
        if (sizes[i] && binaries[i])
            kernels_remember(kernels_binary_key(binaries[i], sizes[i]), &info);
    free(sizes);
}

static cl_int on_clGetProgramInfo(struct thread *self, cl_program program, QUERY_PARAMS)
{
    cl_int error = BELOW(self, clGetProgramInfo)(program, QUERY_ARGS);
    if (what == CL_PROGRAM_BINARIES && value && error == CL_SUCCESS)
        note_binaries(program, value, size / sizeof(unsigned char *));
    return error;
}

static cl_program on_clCreateProgramWithBinary(struct thread *self, cl_context context,
                                               cl_uint count, const cl_device_id *devices,
                                               const size_t *sizes, const unsigned char **binaries,
                                               cl_int *statuses, cl_int *error)
{
    cl_program program = BELOW(self, clCreateProgramWithBinary)(context, count, devices, sizes,
                                                                binaries, statuses, error);
    if (program && count && sizes && binaries && binaries[0]) {
        struct kernel_info info = kernels_recall(kernels_binary_key(binaries[0], sizes[0]));
        kernels_remember(program, &info);
    }
    return program;
}

static cl_int on_clBuildProgram(struct thread *self, cl_program program, cl_uint count,
                                const cl_device_id *devices, const char *flags,
                                program_callback callback, void *data)
{
    save(program, flags, 0, NULL, NULL);
    return BELOW(self, clBuildProgram)(program, count, devices, flags, callback, data);
}

static cl_int on_clCompileProgram(struct thread *self, cl_program program, cl_uint count,
                                  const cl_device_id *devices, const char *flags,
                                  cl_uint header_count, const cl_program *headers,
                                  const char **header_names, program_callback callback, void *data)
{
    save(program, flags, headers && header_names ? header_count : 0, headers, header_names);
    return BELOW(self, clCompileProgram)(program, count, devices, flags, header_count, headers,
                                         header_names, callback, data);
}

static cl_program on_clLinkProgram(struct thread *self, cl_context context, cl_uint count,
                                   const cl_device_id *devices, const char *flags,
                                   cl_uint input_count, const cl_program *inputs,
                                   program_callback callback, void *data, cl_int *error)
{
    cl_program program = BELOW(self, clLinkProgram)(context, count, devices, flags, input_count,
                                                    inputs, callback, data, error);
    if (program && input_count && inputs) {
        struct kernel_info info = kernels_recall(inputs[0]);
        if (input_count > 1 && info.saved.kind != NOT_SAVED)
            info.saved.kind = SAVED_IN_PARTS;
        kernels_remember(program, &info);
    }
    return program;
}

static void remember_kernel(cl_kernel kernel, const struct kernel_info *info)
{
    kernels_remember(kernel, info);

    /* Tables go by a tag's top bits. The multiplication makes those depend on the name's end. */
    uint64_t hash = hash_text(HASH_START ^ info->saved.id, info->name) * 0x9e3779b97f4a7c15U;
    uintptr_t tag = (uintptr_t)(hash >> (64 - 8 * sizeof tag)) | 1;
    kernels_remember((const void *)tag, info);
    lock();
    kernels_tag(kernel, tag);
    unlock();
}

static void created(cl_kernel kernel, cl_program program, const char *name)
{
    struct kernel_info info = kernels_recall(program);
    *stpncpy(info.name, name, sizeof info.name - 1) = '\0';
    remember_kernel(kernel, &info);
}

static cl_kernel on_clCreateKernel(struct thread *self, cl_program program, const char *kernel_name,
                                   cl_int *error)
{
    cl_kernel kernel = BELOW(self, clCreateKernel)(program, kernel_name, error);
    if (kernel && kernel_name)
        created(kernel, program, kernel_name);
    return kernel;
}

static cl_int on_clCreateKernelsInProgram(struct thread *self, cl_program program, cl_uint room,
                                          cl_kernel *kernels, cl_uint *count_out)
{
    cl_uint own_count = 0, *count = kernels && !count_out ? &own_count : count_out;
    cl_int error = BELOW(self, clCreateKernelsInProgram)(program, room, kernels, count);
    KEEP_ERRNO;
    const union api *api = &thread_library(self)->api;
    for (cl_uint i = 0; error == CL_SUCCESS && kernels && i < *count && i < room; i++) {
        char name[1024] = "";
        if (api->clGetKernelInfo)
            api->clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
        created(kernels[i], program, name);
    }
    return error;
}

static cl_int on_clSetKernelArg(struct thread *self, cl_kernel kernel, cl_uint index, size_t size,
                                const void *value)
{
    cl_int error = BELOW(self, clSetKernelArg)(kernel, index, size, value);
    if (error == CL_SUCCESS)
        kernels_set_argument(kernel, index, argument_read(size, value));
    return error;
}

static void clone_arguments(cl_kernel kernel, cl_kernel clone)
{
    struct arguments arguments;
    kernels_get_arguments(kernel, &arguments);
    for (cl_uint i = 0; i < arguments.count; i++)
        kernels_set_argument(clone, i, arguments.at[i]);
}

static cl_kernel on_clCloneKernel(struct thread *self, cl_kernel kernel, cl_int *error)
{
    cl_kernel clone = BELOW(self, clCloneKernel)(kernel, error);
    if (clone) {
        struct kernel_info info = kernels_recall(kernel);
        remember_kernel(clone, &info);
        if (options.kernel_dir)
            clone_arguments(kernel, clone);
    }
    return clone;
}

static void launching_serially(const struct launch *launch)
{
    kernel_launching(launch);
    running_begin(launch);
}

void kernels_start(void)
{
    observed_calls.clCreateKernel = on_clCreateKernel;
    observed_calls.clCreateKernelsInProgram = on_clCreateKernelsInProgram;
    observed_calls.clCloneKernel = on_clCloneKernel;
    if (!options.kernel_dir)
        return;
    observed_calls.clCreateProgramWithBinary = on_clCreateProgramWithBinary;
    observed_calls.clGetProgramInfo = on_clGetProgramInfo;
    observed_calls.clBuildProgram = on_clBuildProgram;
    observed_calls.clCompileProgram = on_clCompileProgram;
    observed_calls.clLinkProgram = on_clLinkProgram;
    observed_calls.clSetKernelArg = on_clSetKernelArg;
    struct observer observer = {.launching = kernel_launching};
    if (options.mode == MODE_SERIAL)
        observer = (struct observer){.launching = launching_serially,
                                     .wait_failed = running_fails,
                                     .launch_returns = running_end};
    observer_add(&observer);
}
