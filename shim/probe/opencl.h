/* The probe is not linked to OpenCL, so each of its calls looks the function up first. build.mk
 * puts this header before every file. A call that has no line below fails to link. */
#ifndef CLAUTOFLUSH_PROBE_OPENCL_H
#define CLAUTOFLUSH_PROBE_OPENCL_H

#include <CL/cl.h>

/* Finds what a linked program would call: the library's function if it is preloaded, or else the
 * loader's. Exits if there is none. */
void *opencl_function(const char *name);

#define LOOKED_UP(name) ((__typeof__(&name))opencl_function(#name))

#define clBuildProgram LOOKED_UP(clBuildProgram)
#define clCreateBuffer LOOKED_UP(clCreateBuffer)
#define clCreateCommandQueue LOOKED_UP(clCreateCommandQueue)
#define clCreateContext LOOKED_UP(clCreateContext)
#define clCreateKernel LOOKED_UP(clCreateKernel)
#define clCreateProgramWithSource LOOKED_UP(clCreateProgramWithSource)
#define clCreateUserEvent LOOKED_UP(clCreateUserEvent)
#define clEnqueueBarrier LOOKED_UP(clEnqueueBarrier)
#define clEnqueueCopyBuffer LOOKED_UP(clEnqueueCopyBuffer)
#define clEnqueueFillBuffer LOOKED_UP(clEnqueueFillBuffer)
#define clEnqueueMapBuffer LOOKED_UP(clEnqueueMapBuffer)
#define clEnqueueMarker LOOKED_UP(clEnqueueMarker)
#define clEnqueueMarkerWithWaitList LOOKED_UP(clEnqueueMarkerWithWaitList)
#define clEnqueueNDRangeKernel LOOKED_UP(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer LOOKED_UP(clEnqueueReadBuffer)
#define clEnqueueTask LOOKED_UP(clEnqueueTask)
#define clEnqueueUnmapMemObject LOOKED_UP(clEnqueueUnmapMemObject)
#define clEnqueueWaitForEvents LOOKED_UP(clEnqueueWaitForEvents)
#define clEnqueueWriteBuffer LOOKED_UP(clEnqueueWriteBuffer)
#define clFinish LOOKED_UP(clFinish)
#define clFlush LOOKED_UP(clFlush)
#define clGetDeviceIDs LOOKED_UP(clGetDeviceIDs)
#define clGetDeviceInfo LOOKED_UP(clGetDeviceInfo)
#define clGetEventInfo LOOKED_UP(clGetEventInfo)
#define clGetEventProfilingInfo LOOKED_UP(clGetEventProfilingInfo)
#define clGetPlatformIDs LOOKED_UP(clGetPlatformIDs)
#define clGetPlatformInfo LOOKED_UP(clGetPlatformInfo)
#define clReleaseCommandQueue LOOKED_UP(clReleaseCommandQueue)
#define clReleaseEvent LOOKED_UP(clReleaseEvent)
#define clRetainCommandQueue LOOKED_UP(clRetainCommandQueue)
#define clRetainEvent LOOKED_UP(clRetainEvent)
#define clSetEventCallback LOOKED_UP(clSetEventCallback)
#define clSetKernelArg LOOKED_UP(clSetKernelArg)
#define clSetUserEventStatus LOOKED_UP(clSetUserEventStatus)
#define clWaitForEvents LOOKED_UP(clWaitForEvents)

#endif
