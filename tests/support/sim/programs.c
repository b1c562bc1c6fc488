/* Programs and kernels. To build a program is to find the names of its kernels. */
#include <stdio.h>

#include "core.h"
#include "kernels.h"

#define NAME_SIZE 1024

typedef void(CL_CALLBACK *program_callback)(cl_program, void *);

/* Its source is the object's storage. */
struct _cl_program {
    struct object object;
    bool built, has_source;
};

struct arguments {
    cl_mem buffers[2];
    uint32_t k;
};

/* Its name is the object's storage. */
struct _cl_kernel {
    struct object object;
    struct arguments arguments;
};

static cl_program program_new(cl_context context, cl_uint count, const char **texts,
                              const size_t *lengths, cl_int *error)
{
    if (!valid(context, CONTEXT))
        return result(NULL, CL_INVALID_CONTEXT, error);
    if (!count || !texts)
        return result(NULL, CL_INVALID_VALUE, error);
    cl_program program = object_new(PROGRAM, sizeof *program, context);
    size_t size;
    FILE *source = open_memstream((char **)&program->object.storage, &size);
    if (!source)
        die("out of memory");
    for (cl_uint i = 0; i < count; i++)
        fwrite(texts[i], 1, lengths && lengths[i] ? lengths[i] : strlen(texts[i]), source);
    fclose(source);
    return result(program, CL_SUCCESS, error);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *error)
{
    CALL(NULL, NULL);
    cl_program program = program_new(context, count, texts, lengths, error);
    if (program)
        program->has_source = true;
    return program;
}

/* A binary is source that the driver will not give back. */
cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *list,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *error)
{
    CALL(NULL, NULL);
    if (statuses)
        *statuses = CL_SUCCESS;
    return program_new(context, count, (const char **)binaries, lengths, error);
}

static cl_int build(cl_program program, program_callback callback, void *data)
{
    if (!valid(program, PROGRAM))
        return CL_INVALID_PROGRAM;
    bool built = program->built = !strstr(program->object.storage, "#error");
    if (callback) {
        pthread_mutex_unlock(&lock);
        callback(program, data);
        pthread_mutex_lock(&lock);
    }
    return built ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *list,
                      const char *options, program_callback callback, void *data)
{
    CALL(NULL, NULL);
    return build(program, callback, data);
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id *list,
                        const char *options, cl_uint header_count, const cl_program *headers,
                        const char **header_names, program_callback callback, void *data)
{
    CALL(NULL, NULL);
    return build(program, callback, data);
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id *list,
                         const char *options, cl_uint input_count, const cl_program *inputs,
                         program_callback callback, void *data, cl_int *error)
{
    CALL(NULL, NULL);
    const char *texts[16];
    if (!inputs || input_count > COUNT(texts))
        return result(NULL, CL_INVALID_VALUE, error);
    for (cl_uint i = 0; i < input_count; i++) {
        if (!valid(inputs[i], PROGRAM))
            return result(NULL, CL_INVALID_PROGRAM, error);
        texts[i] = inputs[i]->object.storage;
    }
    cl_program program = program_new(context, input_count, texts, NULL, error);
    if (program)
        build(program, callback, data);
    return program;
}

cl_int clGetProgramInfo(cl_program program, QUERY_PARAMS)
{
    CALL(NULL, NULL);
    if (!valid(program, PROGRAM))
        return CL_INVALID_PROGRAM;
    switch (what) {
    case CL_PROGRAM_SOURCE:
        return ANSWER_TEXT(program->has_source ? (char *)program->object.storage : "");
    case CL_PROGRAM_CONTEXT:
        return ANSWER(void *, program->object.parent);
    case CL_PROGRAM_NUM_DEVICES:
        return ANSWER(cl_uint, 1);
    case CL_PROGRAM_DEVICES:
        return ANSWER(cl_device_id, &devices[program->object.platform]);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, QUERY_PARAMS)
{
    CALL(NULL, NULL);
    if (!valid(program, PROGRAM))
        return CL_INVALID_PROGRAM;
    if (what == CL_PROGRAM_BUILD_STATUS)
        return ANSWER(cl_build_status, program->built ? CL_BUILD_SUCCESS : CL_BUILD_NONE);
    return what == CL_PROGRAM_BUILD_LOG ? ANSWER_TEXT("") : CL_INVALID_VALUE;
}

/* Reads the next kernel's name, and returns where to go on from, or NULL. */
static const char *next_kernel(const char *source, char name[NAME_SIZE])
{
    for (; (source = strstr(source, "kernel")); source++)
        if (sscanf(source, "kernel void %1023[^( ]", name) == 1)
            return source + 1;
    return NULL;
}

static cl_kernel kernel_new(void *program, const char *name)
{
    cl_kernel kernel = object_new(KERNEL, sizeof *kernel, program);
    kernel->object.storage = memcpy(allocate(strlen(name) + 1), name, strlen(name) + 1);
    return kernel;
}

static cl_int check_built(cl_program program)
{
    return !valid(program, PROGRAM) ? CL_INVALID_PROGRAM
           : !program->built        ? CL_INVALID_PROGRAM_EXECUTABLE
                                    : CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char *wanted, cl_int *error)
{
    CALL(NULL, NULL);
    if (check_built(program) || !wanted)
        return result(NULL, wanted ? check_built(program) : CL_INVALID_VALUE, error);
    char name[NAME_SIZE];
    for (const char *rest = program->object.storage; (rest = next_kernel(rest, name));)
        if (strcmp(name, wanted) == 0)
            return result(kernel_new(program, name), CL_SUCCESS, error);
    return result(NULL, CL_INVALID_KERNEL_NAME, error);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                cl_uint *count_out)
{
    CALL(NULL, NULL);
    if (check_built(program))
        return check_built(program);
    char name[NAME_SIZE];
    cl_uint count = 0;
    for (const char *rest = program->object.storage; (rest = next_kernel(rest, name)); count++)
        if (kernels && count < room)
            kernels[count] = kernel_new(program, name);
    if (count_out)
        *count_out = count;
    return kernels && count > room ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int *error)
{
    CALL(NULL, NULL);
    if (!valid(kernel, KERNEL))
        return result(NULL, CL_INVALID_KERNEL, error);
    cl_kernel clone = kernel_new(kernel->object.parent, kernel->object.storage);
    clone->arguments = kernel->arguments;
    return result(clone, CL_SUCCESS, error);
}

static bool named(cl_kernel kernel, const char *name)
{
    return strcmp(kernel->object.storage, name) == 0;
}

static cl_uint buffer_count(cl_kernel kernel)
{
    return named(kernel, "add") ? 1 : named(kernel, "fold") ? 2 : 0;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    CALL(NULL, NULL);
    if (!valid(kernel, KERNEL))
        return CL_INVALID_KERNEL;
    cl_uint buffers = buffer_count(kernel);
    if (!buffers)
        return CL_SUCCESS;
    if (index > buffers)
        return CL_INVALID_ARG_INDEX;
    if (!value || size != (index < buffers ? sizeof(cl_mem) : sizeof(cl_uint)))
        return CL_INVALID_ARG_SIZE;
    struct arguments *arguments = &kernel->arguments;
    memcpy(index < buffers ? (void *)&arguments->buffers[index] : &arguments->k, value, size);
    return CL_SUCCESS;
}

cl_int clGetKernelInfo(cl_kernel kernel, QUERY_PARAMS)
{
    CALL(NULL, NULL);
    if (!valid(kernel, KERNEL))
        return CL_INVALID_KERNEL;
    switch (what) {
    case CL_KERNEL_FUNCTION_NAME:
        return ANSWER_TEXT(kernel->object.storage);
    case CL_KERNEL_PROGRAM:
        return ANSWER(void *, kernel->object.parent);
    case CL_KERNEL_CONTEXT:
        return ANSWER(void *, kernel->object.parent->parent);
    default:
        return CL_INVALID_VALUE;
    }
}

static void run_kernel(const struct work *work)
{
    uint32_t *to = work->to;
    const uint32_t *from = work->from;
    for (size_t i = 0; i < work->size; i++)
        to[i] = from ? sim_fold(to[i], from[i], work->k) : to[i] + work->k;
}

struct request request_launch(cl_kernel kernel, const size_t *offset, const size_t *global)
{
    if (!valid(kernel, KERNEL) || !global)
        return (struct request){.refusal = global ? CL_INVALID_KERNEL : CL_INVALID_VALUE};
    struct work work = {.size = *global, .k = kernel->arguments.k};
    size_t first = offset ? *offset : 0;
    for (cl_uint i = 0; i < buffer_count(kernel); i++) {
        cl_mem buffer = work.uses[i] = kernel->arguments.buffers[i];
        if (!valid(buffer, MEM) || first + *global > buffer->size / sizeof(uint32_t))
            return (struct request){.refusal = CL_INVALID_KERNEL_ARGS};
        if (i)
            work.from = (uint32_t *)buffer->data + first;
        else
            work.to = (uint32_t *)buffer->data + first;
        work.run = run_kernel;
    }
    work.never_ends = named(kernel, "never_ends");
    work.fails = named(kernel, "fails");
    return (struct request){.type = CL_COMMAND_NDRANGE_KERNEL, .work = work};
}
