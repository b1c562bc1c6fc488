/* What the files in drivers/ share.
 *
 * To add a driver, write a file with a function that changes the cautious operations where that
 * driver needs it, and name the function in KNOWN_DRIVERS. */
#ifndef CLAUTOFLUSH_DRIVERS_RULES_H
#define CLAUTOFLUSH_DRIVERS_RULES_H

#include "drivers/driver.h"

/* A platform's name, and its function. */
#define KNOWN_DRIVERS(X)                                                                           \
    X("Clover", clover_adapt)                                                                      \
    X("NVIDIA CUDA", nvidia_adapt)                                                                 \
    X("Oclgrind", oclgrind_adapt)                                                                  \
    X("Portable Computing Language", pocl_adapt)                                                   \
    X("rusticl", rusticl_adapt)                                                                    \
    X("Xilinx", xrt_adapt)                                                                         \
    X("Intel(R) FPGA SDK for OpenCL(TM)", waiting_flush_adapt)                                     \
    X("Intel Gen OCL Driver", waiting_flush_adapt)                                                 \
    X("ANGLE Vulkan", waiting_flush_adapt)                                                         \
    X("Vivante OpenCL Platform", waiting_flush_adapt)

/* Each runs unlocked, perhaps more than once, on a record that no other thread can see yet. */
#define DECLARE_ADAPT(name, function) void function(struct driver *driver);
KNOWN_DRIVERS(DECLARE_ADAPT)

/* cautious.c: only what OpenCL guarantees to be safe. */
extern const struct operations cautious_operations;

/* plain.c */

/* For a driver whose clFlush returns at once, wherever it is called, and whose clFinish is right.
 */
void plain_adapt(struct driver *driver, const char *rules);

/* For a mode that inserts nothing, and so works round nothing. */
void plain_drop_workarounds(struct driver *driver);

cl_int plain_flush(cl_command_queue handle, struct submission *submission);
cl_int plain_set_callback(cl_event event, cl_int status, event_callback callback, void *data);
bool plain_wait_flushes_queue(const struct queue *queue);
bool flush_blindly_always(void);
bool flush_blindly_if_no_gates(void);

/* A marker of the library's own behind all that the queue holds, or NULL. Call it unlocked. */
cl_event marker_enqueue(const struct driver *driver, cl_command_queue handle);

/* Waits for it, unless it is NULL, and releases it. Its outcome is not the program's. */
void marker_await(cl_event marker);

/* The event's execution status; CL_QUEUED if the driver will not say. Call it unlocked. */
cl_int event_status(cl_event event);

/* opencl_1_1.c: for a driver that has those calls, and for one whose wait is missing. */
cl_int enqueue_1_1(const struct driver *driver, enum api_call call, cl_command_queue handle,
                   cl_uint wait_count, const cl_event *wait_list, cl_event *event);
cl_int enqueue_1_1_without_wait(const struct driver *driver, enum api_call call,
                                cl_command_queue handle, cl_uint wait_count,
                                const cl_event *wait_list, cl_event *event);

#endif
