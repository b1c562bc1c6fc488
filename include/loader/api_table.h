/* One row per OpenCL call. Define CALL, and any narrower row that needs its own expansion, then
 * include this file; it undefines them again.
 *
 *   CALL(type, name, linkage, kind, (parameters), (arguments), failure)
 *       A call with a meaning of its own, which on_NAME() implements. `failure` is its result
 *       when no loaded library provides it.
 *   COMMAND_ROW(name, linkage, kind, (parameters), (arguments), facts...)
 *       A command. The facts initialise a struct enqueue. Most are written as ENQUEUE, which puts
 *       the queue before the parameters, and the wait list and event after.
 *   MAP(name, (parameters), (arguments))
 *       An ENQUEUE for a command that returns a pointer.
 *   WATCH(type, name, linkage, kind, (parameters), (arguments), failure)
 *       A call that means nothing to the cure. It is noted in its thread's record, since it may
 *       block, and an observer may take it over.
 *   WATCH_VOID(name, (parameters), (arguments))
 *       The same, for an exported call with no result.
 *   FREQUENT(name, (parameters), (arguments), matters)
 *       A call that is only watched, unless `matters` holds. Then on_NAME() implements it.
 *   PASSED(name, (parameters), (arguments))
 *       A WATCH that is too common even to note. Without an observer, it costs a few jumps.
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
#define NO_PLATFORM (count_out ? (void)(*count_out = 0) : (void)0, CL_PLATFORM_NOT_FOUND_KHR)

#ifndef COMMAND_ROW
#define COMMAND_ROW(name, linkage, kind, params, args, ...) CALL(cl_int, name, linkage, kind, params, args, CL_INVALID_OPERATION)
#endif
#ifndef MAP
#define MAP(name, params, args) \
    CALL(void *, name, EXPORTED, MAPS, (cl_command_queue queue, LIST params, WAIT_PARAMS, cl_int *error), \
         (queue, LIST args, WAIT_ARGS, error), NO_OBJECT)
#endif
#ifndef WATCH
#define WATCH(type, name, linkage, kind, params, args, failure) CALL(type, name, linkage, kind, params, args, failure)
#endif
#ifndef WATCH_VOID
#define WATCH_VOID(name, params, args) WATCH(void, name, EXPORTED, OTHER, params, args, (void)0)
#endif
#ifndef FREQUENT
#define FREQUENT(name, params, args, matters) CALL(cl_int, name, EXPORTED, OTHER, params, args, CL_INVALID_OPERATION)
#endif
#ifndef PASSED
#define PASSED(name, params, args) WATCH(cl_int, name, EXPORTED, OTHER, params, args, CL_INVALID_OPERATION)
#endif
#ifndef USES
#define USES(name, params, args) CALL(cl_int, name, UNWRAPPED, OTHER, params, args, CL_INVALID_OPERATION)
#endif
#define ENQUEUE(name, linkage, kind, params, args, ...) \
    COMMAND_ROW(name, linkage, kind, (cl_command_queue queue, LIST params, WAIT_PARAMS), (queue, LIST args, WAIT_ARGS), __VA_ARGS__)
#define ORDERING(name, kind) COMMAND_ROW(name, EXPORTED, kind, (cl_command_queue queue, WAIT_PARAMS), (queue, WAIT_ARGS), )
#define STATUS(name, linkage, kind, params, args) CALL(cl_int, name, linkage, kind, params, args, CL_INVALID_OPERATION)
#define CREATE(type, name, linkage, kind, params, args) \
    CALL(type, name, linkage, kind, (LIST params, cl_int *error), (LIST args, error), NO_OBJECT)
#define RELEASE(name, type) WATCH(cl_int, name, EXPORTED, OTHER, (type object), (object), CL_INVALID_OPERATION)
#define BLOCKS .blocking = &blocking
#define SEMAPHORES .objects = {count, semaphores}
#define SHARED_OBJECTS(suffix, linkage) \
    ENQUEUE(clEnqueueAcquire##suffix, linkage, COMMAND, (cl_uint count, const cl_mem *objects), (count, objects)) \
    ENQUEUE(clEnqueueRelease##suffix, linkage, COMMAND, (cl_uint count, const cl_mem *objects), (count, objects))
#define SVM(suffix, linkage) \
    ENQUEUE(clEnqueueSVMFree##suffix, linkage, COMMAND, (cl_uint count, void **pointers, svm_free_callback callback, void *data), (count, pointers, callback, data)) \
    ENQUEUE(clEnqueueSVMMemcpy##suffix, linkage, COMMAND, (cl_bool blocking, void *to, const void *from, size_t size), (blocking, to, from, size), BLOCKS) \
    ENQUEUE(clEnqueueSVMMemFill##suffix, linkage, COMMAND, (void *to, const void *pattern, size_t pattern_size, size_t size), (to, pattern, pattern_size, size)) \
    ENQUEUE(clEnqueueSVMMap##suffix, linkage, MAPS, (cl_bool blocking, cl_map_flags flags, void *pointer, size_t size), (blocking, flags, pointer, size), BLOCKS) \
    ENQUEUE(clEnqueueSVMUnmap##suffix, linkage, COMMAND, (void *pointer), (pointer))

/* Kernels */
ENQUEUE(clEnqueueNDRangeKernel, EXPORTED, LAUNCH, (cl_kernel kernel, cl_uint dims, const size_t *offset, const size_t *global, const size_t *local), (kernel, dims, offset, global, local), .kernel = kernel, .range = {dims, offset, global, local})
ENQUEUE(clEnqueueTask, EXPORTED, LAUNCH, (cl_kernel kernel), (kernel), .kernel = kernel)
ENQUEUE(clEnqueueNativeKernel, EXPORTED, COMMAND, (native_kernel function, void *data, size_t size, cl_uint count, const cl_mem *objects, const void **places), (function, data, size, count, objects, places))

/* Buffers and images */
ENQUEUE(clEnqueueReadBuffer, EXPORTED, READS, (cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void *to), (buffer, blocking, offset, size, to), BLOCKS)
ENQUEUE(clEnqueueWriteBuffer, EXPORTED, COMMAND, (cl_mem buffer, cl_bool blocking, size_t offset, size_t size, const void *from), (buffer, blocking, offset, size, from), BLOCKS)
ENQUEUE(clEnqueueReadBufferRect, EXPORTED, READS, (cl_mem buffer, cl_bool blocking, const size_t *origin, const size_t *host_origin, const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice, void *to), (buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice, to), BLOCKS)
ENQUEUE(clEnqueueWriteBufferRect, EXPORTED, COMMAND, (cl_mem buffer, cl_bool blocking, const size_t *origin, const size_t *host_origin, const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice, const void *from), (buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice, from), BLOCKS)
ENQUEUE(clEnqueueReadImage, EXPORTED, READS, (cl_mem image, cl_bool blocking, const size_t *origin, const size_t *region, size_t row, size_t slice, void *to), (image, blocking, origin, region, row, slice, to), BLOCKS)
ENQUEUE(clEnqueueWriteImage, EXPORTED, COMMAND, (cl_mem image, cl_bool blocking, const size_t *origin, const size_t *region, size_t row, size_t slice, const void *from), (image, blocking, origin, region, row, slice, from), BLOCKS)
ENQUEUE(clEnqueueFillBuffer, EXPORTED, COMMAND, (cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size), (buffer, pattern, pattern_size, offset, size))
ENQUEUE(clEnqueueFillImage, EXPORTED, COMMAND, (cl_mem image, const void *color, const size_t *origin, const size_t *region), (image, color, origin, region))
ENQUEUE(clEnqueueCopyBuffer, EXPORTED, COMMAND, (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size), (from, to, from_offset, to_offset, size))
ENQUEUE(clEnqueueCopyBufferRect, EXPORTED, COMMAND, (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin, const size_t *region, size_t from_row, size_t from_slice, size_t to_row, size_t to_slice), (from, to, from_origin, to_origin, region, from_row, from_slice, to_row, to_slice))
ENQUEUE(clEnqueueCopyImage, EXPORTED, COMMAND, (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin, const size_t *region), (from, to, from_origin, to_origin, region))
ENQUEUE(clEnqueueCopyImageToBuffer, EXPORTED, COMMAND, (cl_mem from, cl_mem to, const size_t *origin, const size_t *region, size_t offset), (from, to, origin, region, offset))
ENQUEUE(clEnqueueCopyBufferToImage, EXPORTED, COMMAND, (cl_mem from, cl_mem to, size_t offset, const size_t *origin, const size_t *region), (from, to, offset, origin, region))
MAP(clEnqueueMapBuffer, (cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset, size_t size), (buffer, blocking, flags, offset, size))
MAP(clEnqueueMapImage, (cl_mem image, cl_bool blocking, cl_map_flags flags, const size_t *origin, const size_t *region, size_t *row, size_t *slice), (image, blocking, flags, origin, region, row, slice))
ENQUEUE(clEnqueueUnmapMemObject, EXPORTED, COMMAND, (cl_mem object, void *pointer), (object, pointer))
ENQUEUE(clEnqueueMigrateMemObjects, EXPORTED, COMMAND, (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags), (count, objects, flags))
ENQUEUE(clEnqueueMigrateMemObjectEXT, BY_ADDRESS, COMMAND, (cl_uint count, const cl_mem *objects, cl_bitfield flags), (count, objects, flags))
ENQUEUE(clEnqueueGenerateMipmapIMG, BY_ADDRESS, COMMAND, (cl_mem from, cl_mem to, cl_uint filter, const size_t *layers, const size_t *levels), (from, to, filter, layers, levels))

/* Shared virtual memory, Intel's unified shared memory and host pipes */
SVM(, EXPORTED)
SVM(ARM, BY_ADDRESS)
ENQUEUE(clEnqueueSVMMigrateMem, EXPORTED, COMMAND, (cl_uint count, const void **pointers, const size_t *sizes, cl_mem_migration_flags flags), (count, pointers, sizes, flags))
ENQUEUE(clEnqueueMemcpyINTEL, BY_ADDRESS, COMMAND, (cl_bool blocking, void *to, const void *from, size_t size), (blocking, to, from, size), BLOCKS)
ENQUEUE(clEnqueueMemFillINTEL, BY_ADDRESS, COMMAND, (void *to, const void *pattern, size_t pattern_size, size_t size), (to, pattern, pattern_size, size))
ENQUEUE(clEnqueueMemsetINTEL, BY_ADDRESS, COMMAND, (void *to, cl_int value, size_t size), (to, value, size))
ENQUEUE(clEnqueueMigrateMemINTEL, BY_ADDRESS, COMMAND, (const void *pointer, size_t size, cl_mem_migration_flags flags), (pointer, size, flags))
ENQUEUE(clEnqueueMemAdviseINTEL, BY_ADDRESS, COMMAND, (const void *pointer, size_t size, cl_uint advice), (pointer, size, advice))
ENQUEUE(clEnqueueReadHostPipeINTEL, BY_ADDRESS, COMMAND, (cl_program program, const char *pipe_name, cl_bool blocking, void *to, size_t size), (program, pipe_name, blocking, to, size), BLOCKS)
ENQUEUE(clEnqueueWriteHostPipeINTEL, BY_ADDRESS, COMMAND, (cl_program program, const char *pipe_name, cl_bool blocking, const void *from, size_t size), (program, pipe_name, blocking, from, size), BLOCKS)
STATUS(clMemBlockingFreeINTEL, BY_ADDRESS, OTHER, (cl_context context, void *pointer), (context, pointer))

/* Objects shared with other APIs */
SHARED_OBJECTS(GLObjects, EXPORTED)
SHARED_OBJECTS(EGLObjectsKHR, EXPORTED)
SHARED_OBJECTS(ExternalMemObjectsKHR, BY_ADDRESS)
SHARED_OBJECTS(VA_APIMediaSurfacesINTEL, BY_ADDRESS)
SHARED_OBJECTS(GrallocObjectsIMG, BY_ADDRESS)

/* Ordering */
ORDERING(clEnqueueMarkerWithWaitList, MARKER)
ORDERING(clEnqueueBarrierWithWaitList, BARRIER)
STATUS(clEnqueueMarker, EXPORTED, MARKER, (cl_command_queue queue, cl_event *event), (queue, event))
STATUS(clEnqueueBarrier, EXPORTED, BARRIER, (cl_command_queue queue), (queue))
STATUS(clEnqueueWaitForEvents, EXPORTED, BARRIER, (cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list), (queue, wait_count, wait_list))
ENQUEUE(clEnqueueWaitSemaphoresKHR, BY_ADDRESS, COMMAND, (cl_uint count, void *const *semaphores, const cl_ulong *payloads), (count, semaphores, payloads), SEMAPHORES)
ENQUEUE(clEnqueueSignalSemaphoresKHR, BY_ADDRESS, SIGNAL, (cl_uint count, void *const *semaphores, const cl_ulong *payloads), (count, semaphores, payloads), SEMAPHORES)

/* Command buffers */
CREATE(void *, clCreateCommandBufferKHR, BY_ADDRESS, OTHER, (cl_uint count, const cl_command_queue *queues, const cl_ulong *properties), (count, queues, properties))
CREATE(void *, clRemapCommandBufferKHR, BY_ADDRESS, OTHER, (void *buffer, cl_bool automatic, cl_uint count, const cl_command_queue *queues, cl_uint handle_count, void *const *handles, void **handles_out), (buffer, automatic, count, queues, handle_count, handles, handles_out))
STATUS(clEnqueueCommandBufferKHR, BY_ADDRESS, COMMAND_BUFFER, (cl_uint count, cl_command_queue *queues, void *buffer, WAIT_PARAMS), (count, queues, buffer, WAIT_ARGS))
STATUS(clGetCommandBufferInfoKHR, BY_ADDRESS, QUERY, (void *buffer, QUERY_PARAMS), (buffer, QUERY_ARGS))

/* Queues */
CREATE(cl_command_queue, clCreateCommandQueue, EXPORTED, OTHER, (cl_context context, cl_device_id device, cl_command_queue_properties properties), (context, device, properties))
CREATE(cl_command_queue, clCreateCommandQueueWithProperties, EXPORTED, OTHER, (cl_context context, cl_device_id device, const cl_queue_properties *properties), (context, device, properties))
CREATE(cl_command_queue, clCreateCommandQueueWithPropertiesKHR, BY_ADDRESS, OTHER, (cl_context context, cl_device_id device, const cl_queue_properties *properties), (context, device, properties))
STATUS(clRetainCommandQueue, EXPORTED, OTHER, (cl_command_queue queue), (queue))
STATUS(clReleaseCommandQueue, EXPORTED, OTHER, (cl_command_queue queue), (queue))
STATUS(clSetCommandQueueProperty, EXPORTED, OTHER, (cl_command_queue queue, cl_command_queue_properties properties, cl_bool enable, cl_command_queue_properties *before), (queue, properties, enable, before))
STATUS(clFlush, EXPORTED, OTHER, (cl_command_queue queue), (queue))
STATUS(clFinish, EXPORTED, FINISH, (cl_command_queue queue), (queue))

/* Events */
STATUS(clWaitForEvents, EXPORTED, EVENT_WAIT, (cl_uint count, const cl_event *events), (count, events))
STATUS(clGetEventInfo, EXPORTED, QUERY, (cl_event event, QUERY_PARAMS), (event, QUERY_ARGS))
STATUS(clGetEventProfilingInfo, EXPORTED, QUERY, (cl_event event, QUERY_PARAMS), (event, QUERY_ARGS))
STATUS(clSetEventCallback, EXPORTED, OTHER, (cl_event event, cl_int status, event_callback callback, void *data), (event, status, callback, data))
FREQUENT(clRetainEvent, (cl_event event), (event), event_references_matter())
FREQUENT(clReleaseEvent, (cl_event event), (event), event_references_matter())
CREATE(cl_event, clCreateUserEvent, EXPORTED, OTHER, (cl_context context), (context))
STATUS(clSetUserEventStatus, EXPORTED, OTHER, (cl_event event, cl_int status), (event, status))

/* Programs and kernels, for the names and sources in reports */
WATCH(cl_program, clCreateProgramWithBinary, EXPORTED, BUILD, (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes, const unsigned char **binaries, cl_int *statuses, cl_int *error), (context, count, devices, sizes, binaries, statuses, error), NO_OBJECT)
WATCH(cl_int, clGetProgramInfo, EXPORTED, BUILD, (cl_program program, QUERY_PARAMS), (program, QUERY_ARGS), CL_INVALID_OPERATION)
WATCH(cl_int, clBuildProgram, EXPORTED, BUILD, (cl_program program, cl_uint count, const cl_device_id *devices, const char *flags, program_callback callback, void *data), (program, count, devices, flags, callback, data), CL_INVALID_OPERATION)
WATCH(cl_int, clCompileProgram, EXPORTED, BUILD, (cl_program program, cl_uint count, const cl_device_id *devices, const char *flags, cl_uint header_count, const cl_program *headers, const char **header_names, program_callback callback, void *data), (program, count, devices, flags, header_count, headers, header_names, callback, data), CL_INVALID_OPERATION)
WATCH(cl_program, clLinkProgram, EXPORTED, BUILD, (cl_context context, cl_uint count, const cl_device_id *devices, const char *flags, cl_uint input_count, const cl_program *inputs, program_callback callback, void *data, cl_int *error), (context, count, devices, flags, input_count, inputs, callback, data, error), NO_OBJECT)
WATCH(cl_kernel, clCreateKernel, EXPORTED, OTHER, (cl_program program, const char *kernel_name, cl_int *error), (program, kernel_name, error), NO_OBJECT)
WATCH(cl_int, clCreateKernelsInProgram, EXPORTED, OTHER, (cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_out), (program, room, kernels, count_out), CL_INVALID_OPERATION)
WATCH(cl_kernel, clCloneKernel, EXPORTED, OTHER, (cl_kernel kernel, cl_int *error), (kernel, error), NO_OBJECT)
PASSED(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value), (kernel, index, size, value))

/* Start-up, and objects that the library keeps no record of */
CALL(cl_int, clGetPlatformIDs, EXPORTED, LISTING, (cl_uint room, cl_platform_id *platforms, cl_uint *count_out), (room, platforms, count_out), NO_PLATFORM)
WATCH(cl_int, clGetDeviceIDs, EXPORTED, LISTING, (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *count_out), (platform, type, room, devices, count_out), CL_INVALID_PLATFORM)
WATCH(cl_context, clCreateContext, EXPORTED, OTHER, (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices, context_callback callback, void *data, cl_int *error), (properties, count, devices, callback, data, error), NO_OBJECT)
WATCH(cl_context, clCreateContextFromType, EXPORTED, OTHER, (const cl_context_properties *properties, cl_device_type type, context_callback callback, void *data, cl_int *error), (properties, type, callback, data, error), NO_OBJECT)
WATCH(cl_mem, clCreateBuffer, EXPORTED, OTHER, (cl_context context, cl_mem_flags flags, size_t size, void *data, cl_int *error), (context, flags, size, data, error), NO_OBJECT)
WATCH(cl_mem, clCreateImage, EXPORTED, OTHER, (cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *shape, void *data, cl_int *error), (context, flags, format, shape, data, error), NO_OBJECT)
WATCH(cl_mem, clCreateImage2D, EXPORTED, OTHER, (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height, size_t row, void *data, cl_int *error), (context, flags, format, width, height, row, data, error), NO_OBJECT)
WATCH(cl_mem, clCreateImage3D, EXPORTED, OTHER, (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height, size_t depth, size_t row, size_t slice, void *data, cl_int *error), (context, flags, format, width, height, depth, row, slice, data, error), NO_OBJECT)
WATCH(void *, clSVMAlloc, EXPORTED, OTHER, (cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment), (context, flags, size, alignment), NULL)
WATCH(cl_program, clCreateProgramWithIL, EXPORTED, BUILD, (cl_context context, const void *code, size_t size, cl_int *error), (context, code, size, error), NO_OBJECT)
WATCH(cl_int, clGetProgramBuildInfo, EXPORTED, BUILD, (cl_program program, cl_device_id device, QUERY_PARAMS), (program, device, QUERY_ARGS), CL_INVALID_OPERATION)
WATCH(cl_int, clGetKernelWorkGroupInfo, EXPORTED, BUILD, (cl_kernel kernel, cl_device_id device, QUERY_PARAMS), (kernel, device, QUERY_ARGS), CL_INVALID_OPERATION)
STATUS(clSetMemObjectDestructorCallback, EXPORTED, OTHER, (cl_mem object, destructor_callback callback, void *data), (object, callback, data))
WATCH_VOID(clSVMFree, (cl_context context, void *pointer), (context, pointer))
STATUS(clRetainContext, EXPORTED, OTHER, (cl_context context), (context))
STATUS(clReleaseContext, EXPORTED, OTHER, (cl_context context), (context))
STATUS(clReleaseMemObject, EXPORTED, OTHER, (cl_mem object), (object))
RELEASE(clReleaseProgram, cl_program)
RELEASE(clReleaseKernel, cl_kernel)

/* A flush releases these objects, so their counts need turns on a driver that is not thread-safe */
PASSED(clRetainMemObject, (cl_mem object), (object))
PASSED(clRetainKernel, (cl_kernel object), (object))

/* Extension lookups */
CALL(void *, clGetExtensionFunctionAddress, EXPORTED, LISTING, (const char *function), (function), NULL)
CALL(void *, clGetExtensionFunctionAddressForPlatform, EXPORTED, LISTING, (cl_platform_id platform, const char *function), (platform, function), NULL)

USES(clGetPlatformInfo, (cl_platform_id platform, QUERY_PARAMS), (platform, QUERY_ARGS))
USES(clGetDeviceInfo, (cl_device_id device, QUERY_PARAMS), (device, QUERY_ARGS))
USES(clGetContextInfo, (cl_context context, QUERY_PARAMS), (context, QUERY_ARGS))
USES(clGetCommandQueueInfo, (cl_command_queue queue, QUERY_PARAMS), (queue, QUERY_ARGS))
USES(clGetKernelInfo, (cl_kernel kernel, QUERY_PARAMS), (kernel, QUERY_ARGS))

#undef CALL
#undef COMMAND_ROW
#undef ENQUEUE
#undef ORDERING
#undef MAP
#undef WATCH
#undef WATCH_VOID
#undef FREQUENT
#undef PASSED
#undef USES
#undef STATUS
#undef CREATE
#undef RELEASE
#undef BLOCKS
#undef SEMAPHORES
#undef SHARED_OBJECTS
#undef SVM
