/* What the files in drivers/ share.
 *
 * A set of rules is a row of RULE_SETS in log/options.h, and a function ID_adapt() that changes the
 * cautious operations where that driver needs it. driver.c says which platforms get which. */
#ifndef CLAUTOFLUSH_DRIVERS_RULES_H
#define CLAUTOFLUSH_DRIVERS_RULES_H

#include "drivers/driver.h"

/* Each runs unlocked, on a record that no other thread can see yet. */
#define DECLARE_ADAPT(id, name) void id##_adapt(struct driver *driver);
RULE_SETS(DECLARE_ADAPT)

/* cautious.c: only what OpenCL guarantees to be safe. */
extern const struct operations cautious_operations;

/* Locked, during the queue's last release: whether it would have drained by now without us. */
bool drained_by_program(const struct queue *queue);

/* rusticl.c: the rules for the release that drives this device. */
enum rules rusticl_rules(const union api *api, cl_device_id device);

/* plain.c */

/* For a mode that inserts nothing, and so works round nothing. */
void plain_drop_workarounds(struct driver *driver);

cl_int plain_flush(cl_command_queue handle, struct submission *submission);
bool flush_blindly_always(void);
bool flush_blindly_if_no_gates(void);

/* marker.c. Call these unlocked. */

/* A marker of the library's own behind all that the queue holds, or NULL. */
cl_event marker_enqueue(const struct driver *driver, cl_command_queue handle);

/* A `finish` that waits for a marker, and calls clFinish only if that fails. */
cl_int finish_by_marker(const struct driver *driver, struct queue *queue, cl_command_queue handle);

/* The event's execution status; CL_QUEUED if the driver will not say. */
cl_int event_status(const struct driver *driver, cl_event event);

/* opencl_1_1.c: for a driver that has those calls, and for one whose wait is missing. */
cl_int enqueue_1_1(const struct driver *driver, enum api_call call, cl_command_queue handle,
                   cl_uint wait_count, const cl_event *wait_list, cl_event *event);
cl_int enqueue_1_1_without_wait(const struct driver *driver, enum api_call call,
                                cl_command_queue handle, cl_uint wait_count,
                                const cl_event *wait_list, cl_event *event);

#endif
