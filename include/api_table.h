/* One row per OpenCL call. Define CALL, and any narrower row that needs its own expansion, then
 * include this file; it undefines them again.
 *
 *   CALL(type, name, way, (parameters), (arguments), failure)
 *       A call with a meaning of its own, which on_NAME() implements. `failure` is its result
 *       when nothing below provides it.
 *   ENQUEUE(name, way, (parameters), (arguments), facts...)
 *       A command: the queue comes before the parameters, and the wait list and event after.
 *       The facts initialise a struct enqueue.
 *   MAP(name, (parameters), (arguments))
 *       The same for a command that returns a pointer.
 *   USES(name, (parameters), (arguments))
 *       A call that the library makes but does not wrap.
 *
 * Extension types are spelled as what they stand for, so that older headers build the same
 * library. */
/* clang-format off */

#define WAIT_PARAMS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define WAIT_ARGS wait_count, wait_list, event
#define QUERY_PARAMS cl_uint what, size_t size, void *value, size_t *size_out
#define QUERY_ARGS what, size, value, size_out
#define NO_OBJECT (error ? (void)(*error = CL_INVALID_OPERATION) : (void)0, NULL)

#ifndef ENQUEUE
#define ENQUEUE(name, way, params, args, ...) \
    CALL(cl_int, name, way, (cl_command_queue queue, LIST params, WAIT_PARAMS), \
         (queue, LIST args, WAIT_ARGS), CL_INVALID_OPERATION)
#endif
#ifndef MAP
#define MAP(name, params, args) \
    CALL(void *, name, EXPORTED, (cl_command_queue queue, LIST params, WAIT_PARAMS, cl_int *error), \
         (queue, LIST args, WAIT_ARGS, error), NO_OBJECT)
#endif
#ifndef USES
#define USES(name, params, args) CALL(cl_int, name, UNWRAPPED, params, args, CL_INVALID_OPERATION)
#endif
#define STATUS(name, way, params, args) CALL(cl_int, name, way, params, args, CL_INVALID_OPERATION)
#define CREATE(type, name, way, params, args) \
    CALL(type, name, way, (LIST params, cl_int *error), (LIST args, error), NO_OBJECT)
#define BLOCKS .blocking = &blocking
#define SHARED_OBJECTS(kind, way) \
    ENQUEUE(clEnqueueAcquire##kind, way, (cl_uint count, const cl_mem *objects), (count, objects)) \
    ENQUEUE(clEnqueueRelease##kind, way, (cl_uint count, const cl_mem *objects), (count, objects))
#define SVM(suffix, way) \
    ENQUEUE(clEnqueueSVMFree##suffix, way, (cl_uint count, void **pointers, svm_free_callback callback, void *data), (count, pointers, callback, data)) \
    ENQUEUE(clEnqueueSVMMemcpy##suffix, way, (cl_bool blocking, void *to, const void *from, size_t size), (blocking, to, from, size), BLOCKS) \
    ENQUEUE(clEnqueueSVMMemFill##suffix, way, (void *to, const void *pattern, size_t pattern_size, size_t size), (to, pattern, pattern_size, size)) \
    ENQUEUE(clEnqueueSVMMap##suffix, way, (cl_bool blocking, cl_map_flags flags, void *pointer, size_t size), (blocking, flags, pointer, size), BLOCKS) \
    ENQUEUE(clEnqueueSVMUnmap##suffix, way, (void *pointer), (pointer))

/* Kernels */
ENQUEUE(clEnqueueNDRangeKernel, EXPORTED, (cl_kernel kernel, cl_uint dims, const size_t *offset, const size_t *global, const size_t *local), (kernel, dims, offset, global, local), .command.kernel = kernel, .range = {dims, global, local})
ENQUEUE(clEnqueueTask, EXPORTED, (cl_kernel kernel), (kernel), .command.kernel = kernel)
ENQUEUE(clEnqueueNativeKernel, EXPORTED, (native_kernel function, void *data, size_t size, cl_uint count, const cl_mem *objects, const void **places), (function, data, size, count, objects, places))

/* Buffers and images */
ENQUEUE(clEnqueueReadBuffer, EXPORTED, (cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void *to), (buffer, blocking, offset, size, to), BLOCKS)
ENQUEUE(clEnqueueWriteBuffer, EXPORTED, (cl_mem buffer, cl_bool blocking, size_t offset, size_t size, const void *from), (buffer, blocking, offset, size, from), BLOCKS)
ENQUEUE(clEnqueueReadBufferRect, EXPORTED, (cl_mem buffer, cl_bool blocking, const size_t *origin, const size_t *host_origin, const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice, void *to), (buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice, to), BLOCKS)
ENQUEUE(clEnqueueWriteBufferRect, EXPORTED, (cl_mem buffer, cl_bool blocking, const size_t *origin, const size_t *host_origin, const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice, const void *from), (buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice, from), BLOCKS)
ENQUEUE(clEnqueueReadImage, EXPORTED, (cl_mem image, cl_bool blocking, const size_t *origin, const size_t *region, size_t row, size_t slice, void *to), (image, blocking, origin, region, row, slice, to), BLOCKS)
ENQUEUE(clEnqueueWriteImage, EXPORTED, (cl_mem image, cl_bool blocking, const size_t *origin, const size_t *region, size_t row, size_t slice, const void *from), (image, blocking, origin, region, row, slice, from), BLOCKS)
ENQUEUE(clEnqueueFillBuffer, EXPORTED, (cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size), (buffer, pattern, pattern_size, offset, size))
ENQUEUE(clEnqueueFillImage, EXPORTED, (cl_mem image, const void *color, const size_t *origin, const size_t *region), (image, color, origin, region))
ENQUEUE(clEnqueueCopyBuffer, EXPORTED, (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size), (from, to, from_offset, to_offset, size))
ENQUEUE(clEnqueueCopyBufferRect, EXPORTED, (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin, const size_t *region, size_t from_row, size_t from_slice, size_t to_row, size_t to_slice), (from, to, from_origin, to_origin, region, from_row, from_slice, to_row, to_slice))
ENQUEUE(clEnqueueCopyImage, EXPORTED, (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin, const size_t *region), (from, to, from_origin, to_origin, region))
ENQUEUE(clEnqueueCopyImageToBuffer, EXPORTED, (cl_mem from, cl_mem to, const size_t *origin, const size_t *region, size_t offset), (from, to, origin, region, offset))
ENQUEUE(clEnqueueCopyBufferToImage, EXPORTED, (cl_mem from, cl_mem to, size_t offset, const size_t *origin, const size_t *region), (from, to, offset, origin, region))
MAP(clEnqueueMapBuffer, (cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset, size_t size), (buffer, blocking, flags, offset, size))
MAP(clEnqueueMapImage, (cl_mem image, cl_bool blocking, cl_map_flags flags, const size_t *origin, const size_t *region, size_t *row, size_t *slice), (image, blocking, flags, origin, region, row, slice))
ENQUEUE(clEnqueueUnmapMemObject, EXPORTED, (cl_mem object, void *pointer), (object, pointer))
ENQUEUE(clEnqueueMigrateMemObjects, EXPORTED, (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags), (count, objects, flags))
ENQUEUE(clEnqueueMigrateMemObjectEXT, BY_ADDRESS, (cl_uint count, const cl_mem *objects, cl_bitfield flags), (count, objects, flags))
ENQUEUE(clEnqueueGenerateMipmapIMG, BY_ADDRESS, (cl_mem from, cl_mem to, cl_uint filter, const size_t *layers, const size_t *levels), (from, to, filter, layers, levels))

/* Shared virtual memory, Intel's unified shared memory and host pipes */
SVM(, EXPORTED)
SVM(ARM, BY_ADDRESS)
ENQUEUE(clEnqueueSVMMigrateMem, EXPORTED, (cl_uint count, const void **pointers, const size_t *sizes, cl_mem_migration_flags flags), (count, pointers, sizes, flags))
ENQUEUE(clEnqueueMemcpyINTEL, BY_ADDRESS, (cl_bool blocking, void *to, const void *from, size_t size), (blocking, to, from, size), BLOCKS)
ENQUEUE(clEnqueueMemFillINTEL, BY_ADDRESS, (void *to, const void *pattern, size_t pattern_size, size_t size), (to, pattern, pattern_size, size))
ENQUEUE(clEnqueueMemsetINTEL, BY_ADDRESS, (void *to, cl_int value, size_t size), (to, value, size))
ENQUEUE(clEnqueueMigrateMemINTEL, BY_ADDRESS, (const void *pointer, size_t size, cl_mem_migration_flags flags), (pointer, size, flags))
ENQUEUE(clEnqueueMemAdviseINTEL, BY_ADDRESS, (const void *pointer, size_t size, cl_uint advice), (pointer, size, advice))
ENQUEUE(clEnqueueReadHostPipeINTEL, BY_ADDRESS, (cl_program program, const char *pipe_name, cl_bool blocking, void *to, size_t size), (program, pipe_name, blocking, to, size), BLOCKS)
ENQUEUE(clEnqueueWriteHostPipeINTEL, BY_ADDRESS, (cl_program program, const char *pipe_name, cl_bool blocking, const void *from, size_t size), (program, pipe_name, blocking, from, size), BLOCKS)
STATUS(clMemBlockingFreeINTEL, BY_ADDRESS, (cl_context context, void *pointer), (context, pointer))

/* Objects shared with other APIs */
SHARED_OBJECTS(GLObjects, EXPORTED)
SHARED_OBJECTS(EGLObjectsKHR, EXPORTED)
SHARED_OBJECTS(ExternalMemObjectsKHR, BY_ADDRESS)
SHARED_OBJECTS(D3D10ObjectsKHR, BY_ADDRESS)
SHARED_OBJECTS(D3D11ObjectsKHR, BY_ADDRESS)
SHARED_OBJECTS(DX9MediaSurfacesKHR, BY_ADDRESS)
SHARED_OBJECTS(DX9ObjectsINTEL, BY_ADDRESS)
SHARED_OBJECTS(VA_APIMediaSurfacesINTEL, BY_ADDRESS)
SHARED_OBJECTS(GrallocObjectsIMG, BY_ADDRESS)

/* Ordering */
STATUS(clEnqueueMarkerWithWaitList, EXPORTED, (cl_command_queue queue, WAIT_PARAMS), (queue, WAIT_ARGS))
STATUS(clEnqueueBarrierWithWaitList, EXPORTED, (cl_command_queue queue, WAIT_PARAMS), (queue, WAIT_ARGS))
STATUS(clEnqueueMarker, EXPORTED, (cl_command_queue queue, cl_event *event), (queue, event))
STATUS(clEnqueueBarrier, EXPORTED, (cl_command_queue queue), (queue))
STATUS(clEnqueueWaitForEvents, EXPORTED, (cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list), (queue, wait_count, wait_list))
ENQUEUE(clEnqueueWaitSemaphoresKHR, BY_ADDRESS, (cl_uint count, void *const *semaphores, const cl_ulong *payloads), (count, semaphores, payloads))
ENQUEUE(clEnqueueSignalSemaphoresKHR, BY_ADDRESS, (cl_uint count, void *const *semaphores, const cl_ulong *payloads), (count, semaphores, payloads), .at_once = true)

/* Command buffers */
CREATE(void *, clCreateCommandBufferKHR, BY_ADDRESS, (cl_uint count, const cl_command_queue *queues, const cl_ulong *properties), (count, queues, properties))
CREATE(void *, clRemapCommandBufferKHR, BY_ADDRESS, (void *buffer, cl_bool automatic, cl_uint count, const cl_command_queue *queues, cl_uint handle_count, void *const *handles, void **handles_out), (buffer, automatic, count, queues, handle_count, handles, handles_out))
STATUS(clEnqueueCommandBufferKHR, BY_ADDRESS, (cl_uint count, cl_command_queue *queues, void *buffer, WAIT_PARAMS), (count, queues, buffer, WAIT_ARGS))

/* Queues */
CREATE(cl_command_queue, clCreateCommandQueue, EXPORTED, (cl_context context, cl_device_id device, cl_command_queue_properties properties), (context, device, properties))
CREATE(cl_command_queue, clCreateCommandQueueWithProperties, EXPORTED, (cl_context context, cl_device_id device, const cl_queue_properties *properties), (context, device, properties))
CREATE(cl_command_queue, clCreateCommandQueueWithPropertiesKHR, BY_ADDRESS, (cl_context context, cl_device_id device, const cl_queue_properties *properties), (context, device, properties))
STATUS(clRetainCommandQueue, EXPORTED, (cl_command_queue queue), (queue))
STATUS(clReleaseCommandQueue, EXPORTED, (cl_command_queue queue), (queue))
STATUS(clFlush, EXPORTED, (cl_command_queue queue), (queue))
STATUS(clFinish, EXPORTED, (cl_command_queue queue), (queue))

/* Events */
STATUS(clWaitForEvents, EXPORTED, (cl_uint count, const cl_event *events), (count, events))
STATUS(clGetEventInfo, EXPORTED, (cl_event event, QUERY_PARAMS), (event, QUERY_ARGS))
STATUS(clGetEventProfilingInfo, EXPORTED, (cl_event event, QUERY_PARAMS), (event, QUERY_ARGS))
STATUS(clSetEventCallback, EXPORTED, (cl_event event, cl_int status, event_callback callback, void *data), (event, status, callback, data))
STATUS(clRetainEvent, EXPORTED, (cl_event event), (event))
STATUS(clReleaseEvent, EXPORTED, (cl_event event), (event))
CREATE(cl_event, clCreateUserEvent, EXPORTED, (cl_context context), (context))
STATUS(clSetUserEventStatus, EXPORTED, (cl_event event, cl_int status), (event, status))

/* Programs and kernels, for the names and sources in reports */
STATUS(clBuildProgram, EXPORTED, (cl_program program, cl_uint count, const cl_device_id *devices, const char *flags, program_callback callback, void *data), (program, count, devices, flags, callback, data))
STATUS(clCompileProgram, EXPORTED, (cl_program program, cl_uint count, const cl_device_id *devices, const char *flags, cl_uint header_count, const cl_program *headers, const char **header_names, program_callback callback, void *data), (program, count, devices, flags, header_count, headers, header_names, callback, data))
CREATE(cl_program, clLinkProgram, EXPORTED, (cl_context context, cl_uint count, const cl_device_id *devices, const char *flags, cl_uint input_count, const cl_program *inputs, program_callback callback, void *data), (context, count, devices, flags, input_count, inputs, callback, data))
CREATE(cl_kernel, clCreateKernel, EXPORTED, (cl_program program, const char *kernel_name), (program, kernel_name))
STATUS(clCreateKernelsInProgram, EXPORTED, (cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_out), (program, room, kernels, count_out))
CREATE(cl_kernel, clCloneKernel, EXPORTED, (cl_kernel kernel), (kernel))

/* Extension lookups */
CALL(void *, clGetExtensionFunctionAddress, EXPORTED, (const char *function), (function), NULL)
CALL(void *, clGetExtensionFunctionAddressForPlatform, EXPORTED, (cl_platform_id platform, const char *function), (platform, function), NULL)

USES(clGetPlatformInfo, (cl_platform_id platform, QUERY_PARAMS), (platform, QUERY_ARGS))
USES(clGetDeviceIDs, (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *count_out), (platform, type, room, devices, count_out))
USES(clGetDeviceInfo, (cl_device_id device, QUERY_PARAMS), (device, QUERY_ARGS))
USES(clGetContextInfo, (cl_context context, QUERY_PARAMS), (context, QUERY_ARGS))
USES(clGetCommandQueueInfo, (cl_command_queue queue, QUERY_PARAMS), (queue, QUERY_ARGS))
USES(clGetProgramInfo, (cl_program program, QUERY_PARAMS), (program, QUERY_ARGS))
USES(clGetKernelInfo, (cl_kernel kernel, QUERY_PARAMS), (kernel, QUERY_ARGS))

#undef CALL
#undef ENQUEUE
#undef MAP
#undef USES
#undef STATUS
#undef CREATE
#undef BLOCKS
#undef SHARED_OBJECTS
#undef SVM
