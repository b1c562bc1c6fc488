/* The enqueues that need no code of their own, with their parameters as Khronos gives them.
 *   CORE(name, (parameters), request...)       has a slot in the dispatch table
 *   EXTENSION(name, (parameters), request...)  is offered by address
 * The queue comes before the parameters, and the wait list and event after. */
/* clang-format off */

#define BLOCKS .blocking = blocking
#define OBJECTS(ROW, api) \
    ROW(clEnqueueAcquire##api, (cl_uint count, const cl_mem *objects)) \
    ROW(clEnqueueRelease##api, (cl_uint count, const cl_mem *objects))
#define SVM(ROW, vendor) \
    ROW(clEnqueueSVMFree##vendor, (cl_uint count, void *pointers[], void(CL_CALLBACK *callback)(cl_command_queue, cl_uint, void *[], void *), void *data)) \
    ROW(clEnqueueSVMMemcpy##vendor, (cl_bool blocking, void *to, const void *from, size_t size), BLOCKS, .work = work_copy(to, from, size)) \
    ROW(clEnqueueSVMMemFill##vendor, (void *to, const void *pattern, size_t pattern_size, size_t size), .work = work_fill(to, pattern, pattern_size, size)) \
    ROW(clEnqueueSVMMap##vendor, (cl_bool blocking, cl_map_flags flags, void *pointer, size_t size), BLOCKS) \
    ROW(clEnqueueSVMUnmap##vendor, (void *pointer))

CORE(clEnqueueReadBufferRect, (cl_mem buffer, cl_bool blocking, const size_t *origin, const size_t *host_origin, const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice, void *pointer), BLOCKS)
CORE(clEnqueueWriteBufferRect, (cl_mem buffer, cl_bool blocking, const size_t *origin, const size_t *host_origin, const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice, const void *pointer), BLOCKS)
CORE(clEnqueueCopyBufferRect, (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin, const size_t *region, size_t from_row, size_t from_slice, size_t to_row, size_t to_slice))
CORE(clEnqueueReadImage, (cl_mem image, cl_bool blocking, const size_t *origin, const size_t *region, size_t row, size_t slice, void *pointer), BLOCKS)
CORE(clEnqueueWriteImage, (cl_mem image, cl_bool blocking, const size_t *origin, const size_t *region, size_t row, size_t slice, const void *pointer), BLOCKS)
CORE(clEnqueueFillImage, (cl_mem image, const void *color, const size_t *origin, const size_t *region))
CORE(clEnqueueCopyImage, (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin, const size_t *region))
CORE(clEnqueueCopyImageToBuffer, (cl_mem from, cl_mem to, const size_t *origin, const size_t *region, size_t offset))
CORE(clEnqueueCopyBufferToImage, (cl_mem from, cl_mem to, size_t offset, const size_t *origin, const size_t *region))
CORE(clEnqueueUnmapMemObject, (cl_mem object, void *pointer))
CORE(clEnqueueMigrateMemObjects, (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags))
CORE(clEnqueueNativeKernel, (void(CL_CALLBACK *function)(void *), void *arguments, size_t size, cl_uint count, const cl_mem *objects, const void **places), .work = work_native(function, arguments, size))
CORE(clEnqueueSVMMigrateMem, (cl_uint count, const void **pointers, const size_t *sizes, cl_mem_migration_flags flags))
SVM(CORE, )
OBJECTS(CORE, GLObjects)
OBJECTS(CORE, EGLObjectsKHR)

SVM(EXTENSION, ARM)
OBJECTS(EXTENSION, ExternalMemObjectsKHR)
OBJECTS(EXTENSION, D3D10ObjectsKHR)
OBJECTS(EXTENSION, D3D11ObjectsKHR)
OBJECTS(EXTENSION, DX9MediaSurfacesKHR)
OBJECTS(EXTENSION, DX9ObjectsINTEL)
OBJECTS(EXTENSION, VA_APIMediaSurfacesINTEL)
OBJECTS(EXTENSION, GrallocObjectsIMG)
EXTENSION(clEnqueueMigrateMemObjectEXT, (cl_uint count, const cl_mem *objects, cl_mem_migration_flags_ext flags))
EXTENSION(clEnqueueGenerateMipmapIMG, (cl_mem from, cl_mem to, cl_mipmap_filter_mode_img mode, const size_t *layers, const size_t *levels))
EXTENSION(clEnqueueMemcpyINTEL, (cl_bool blocking, void *to, const void *from, size_t size), BLOCKS, .work = work_copy(to, from, size))
EXTENSION(clEnqueueMemFillINTEL, (void *to, const void *pattern, size_t pattern_size, size_t size), .work = work_fill(to, pattern, pattern_size, size))
EXTENSION(clEnqueueMemsetINTEL, (void *to, cl_int value, size_t size), .work = work_fill(to, &(char){(char)value}, 1, size))
EXTENSION(clEnqueueMigrateMemINTEL, (const void *pointer, size_t size, cl_mem_migration_flags flags))
EXTENSION(clEnqueueMemAdviseINTEL, (const void *pointer, size_t size, cl_mem_advice_intel advice))
EXTENSION(clEnqueueReadHostPipeINTEL, (cl_program program, const char *symbol, cl_bool blocking, void *pointer, size_t size), BLOCKS)
EXTENSION(clEnqueueWriteHostPipeINTEL, (cl_program program, const char *symbol, cl_bool blocking, const void *pointer, size_t size), BLOCKS)

#undef CORE
#undef EXTENSION
