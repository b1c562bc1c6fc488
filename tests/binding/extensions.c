/* extensions CASE [ARGUMENT...]: forgets a flush around a function that is looked up by address.
 * With EXTENSIONS_FROM it gets the function by dlsym, from that file or else the global scope. */
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "support/sim/kernels.h"
#include "support/sim/sim.h"

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue first, second, third;
static char **arguments;

static void *address_of(const char *name)
{
    const char *file = getenv("EXTENSIONS_FROM");
    void *address = file ? dlsym(*file ? dlopen(file, RTLD_NOW) : RTLD_DEFAULT, name)
                         : clGetExtensionFunctionAddressForPlatform(platform, name);
    if (!address) {
        printf("no %s\n", name);
        exit(0);
    }
    return address;
}

#define EXT(name) ((name##_fn)address_of(#name))

static void use_platform(cl_uint index)
{
    cl_platform_id platforms[2];
    OK(clGetPlatformIDs(2, platforms, NULL));
    platform = platforms[index];
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    first = clCreateCommandQueue(context, device, 0, NULL);
    second = clCreateCommandQueue(context, device, 0, NULL);
    third = clCreateCommandQueue(context, device, 0, NULL);
    CHECK(first && second && third);
}

static cl_event marker(cl_command_queue queue, cl_event after)
{
    cl_event event;
    OK(clEnqueueMarkerWithWaitList(queue, after != NULL, after ? &after : NULL, &event));
    return event;
}

static void finish_elsewhere(cl_event event)
{
    marker(third, event);
    OK(clFinish(third));
}

static void poll_status(cl_event event)
{
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE;)
        OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
}

/* any NAME LIST-POSITION FLAG-POSITION [linked]: the command stands between two other queues. Every
 * parameter of a clEnqueue* is an integer or a pointer, so one signature can call them all. */
static void any(void)
{
    typedef uintptr_t word;
    cl_int (*function)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                       word) =
        arguments[3] ? dlsym(RTLD_DEFAULT, arguments[0]) : address_of(arguments[0]);
    long list = strtol(arguments[1], NULL, 10), flag = strtol(arguments[2], NULL, 10);
    cl_event before = marker(first, NULL), event = NULL;
    word w[14] = {(word)second};
    if (flag)
        w[flag] = CL_TRUE;
    w[list - 1] = 1;
    w[list] = (word)&before;
    w[list + 1] = (word)&event;
    OK(function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12],
                w[13]));
    finish_elsewhere(event);
}

static cl_uint *allocate(void)
{
    cl_uint *memory = EXT(clHostMemAllocINTEL)(context, NULL, sizeof *memory, 0, NULL);
    CHECK(memory);
    return memory;
}

static void fill_and_copy(clEnqueueMemFillINTEL_fn fill, clEnqueueMemcpyINTEL_fn copy)
{
    cl_uint *memory = allocate(), sent = 42, received = 0;
    cl_event filled;
    OK(fill(first, memory, &sent, sizeof sent, sizeof sent, 0, NULL, &filled));
    OK(copy(second, CL_TRUE, &received, memory, sizeof received, 1, &filled, NULL));
    CHECK(received == sent);
}

static void usm(void)
{
    fill_and_copy(EXT(clEnqueueMemFillINTEL), EXT(clEnqueueMemcpyINTEL));
}

static void blocking_free(void)
{
    cl_uint *memory = allocate(), value = 42;
    OK(EXT(clEnqueueMemFillINTEL)(first, memory, &value, sizeof value, sizeof value, 0, NULL,
                                  NULL));
    OK(EXT(clMemBlockingFreeINTEL)(context, memory));
}

/* The first platform's functions are called after the second's have been looked up. */
static void two_platforms(void)
{
    clEnqueueMemFillINTEL_fn fill = EXT(clEnqueueMemFillINTEL);
    clEnqueueMemcpyINTEL_fn copy = EXT(clEnqueueMemcpyINTEL);
    use_platform(1);
    usm();
    use_platform(0);
    fill_and_copy(fill, copy);
    CHECK(fill(NULL, NULL, NULL, 0, 0, 0, NULL, NULL) == CL_INVALID_COMMAND_QUEUE);
}

static void semaphore(void)
{
    const cl_semaphore_properties_khr binary[] = {CL_SEMAPHORE_TYPE_KHR,
                                                  CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    cl_semaphore_khr handle = EXT(clCreateSemaphoreWithPropertiesKHR)(context, binary, NULL);
    OK(EXT(clEnqueueSignalSemaphoresKHR)(first, 1, &handle, NULL, 0, NULL, NULL));
    OK(EXT(clEnqueueWaitSemaphoresKHR)(second, 1, &handle, NULL, 0, NULL, NULL));
    OK(clFinish(second));
}

/* command_buffer [named]: the enqueue names its queue, or leaves that to the buffer. */
static void command_buffer(void)
{
    const char *source = SIM_KERNELS;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    cl_uint value = 21;
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof value, NULL, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof memory, &memory));
    OK(clSetKernelArg(kernel, 1, sizeof value, &value));

    cl_command_buffer_khr buffer = EXT(clCreateCommandBufferKHR)(1, &second, NULL, NULL);
    OK(EXT(clCommandNDRangeKernelKHR)(buffer, NULL, NULL, kernel, 1, NULL, &(size_t){1}, NULL, 0,
                                      NULL, NULL, NULL));
    OK(EXT(clFinalizeCommandBufferKHR)(buffer));

    cl_event written, added;
    bool named = arguments[0];
    OK(clEnqueueWriteBuffer(first, memory, CL_FALSE, 0, sizeof value, &value, 0, NULL, &written));
    OK(EXT(clEnqueueCommandBufferKHR)(named, named ? &second : NULL, buffer, 1, &written, &added));
    OK(clEnqueueReadBuffer(third, memory, CL_TRUE, 0, sizeof value, &value, 1, &added, NULL));
    CHECK(value == 42);
}

static void khr_queue(void)
{
    cl_command_queue queue =
        EXT(clCreateCommandQueueWithPropertiesKHR)(context, device, NULL, NULL);
    finish_elsewhere(marker(queue, NULL));
}

/* unknown poll|list|wait: its event takes a handle that another queue's event has just given up. */
static void unknown(void)
{
    clEnqueueNothingSIM_fn nothing = EXT(clEnqueueNothingSIM);
    cl_event event = marker(second, NULL);
    OK(clFinish(second));
    OK(clReleaseEvent(event));
    OK(nothing(first, 0, NULL, &event));
    if (strcmp(arguments[0], "poll") == 0)
        poll_status(event);
    else if (strcmp(arguments[0], "list") == 0)
        finish_elsewhere(event);
    else
        OK(clWaitForEvents(1, (cl_event[]){marker(third, event)}));
}

/* recording BITS: on Adreno, bit 30 makes a queue that only records its kernels. */
static void recording(void)
{
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, strtoul(arguments[0], NULL, 0), 0};
    cl_command_queue queues[] = {
        clCreateCommandQueue(context, device, properties[1], NULL),
        clCreateCommandQueueWithProperties(context, device, properties, NULL),
        EXT(clCreateCommandQueueWithPropertiesKHR)(context, device, properties, NULL)};
    for (size_t i = 0; i < sizeof queues / sizeof *queues; i++) {
        cl_int status;
        OK(clGetEventInfo(marker(queues[i], NULL), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                          &status, NULL));
        marker(queues[i], NULL);
    }
    usleep(50000);
    finish_elsewhere(marker(first, NULL));
    for (size_t i = 0; i < sizeof queues / sizeof *queues; i++)
        puts(sim_control(platform)->flushes(queues[i]) ? "flushed" : "left alone");
}

static void absent(void)
{
    CHECK(!clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueNowhereKHR"));
    CHECK(!clGetExtensionFunctionAddress("clEnqueueMemcpyINTEL"));
    CHECK(!clGetExtensionFunctionAddress(NULL));
    address_of("clEnqueueSVMMemcpyARM");
}

int main(int count, char **words)
{
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(any),           CASE(usm),       CASE(blocking_free),
                 CASE(two_platforms), CASE(semaphore), CASE(command_buffer),
                 CASE(khr_queue),     CASE(unknown),   CASE(absent),
                 CASE(recording)};

    CHECK(count > 1);
    arguments = words + 2;
    use_platform(0);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(words[1], cases[i].name) == 0) {
            cases[i].run();
            puts("right");
        }
}
