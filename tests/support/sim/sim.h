/* A strict simulated OpenCL driver. This header is its contract with the tests.
 *
 * $(BUILD)/tests/support/sim/libsim.so is an ICD.
 * $(BUILD)/tests/support/sim/standalone/libOpenCL.so.1 is the same driver with the API exported,
 * for machines that have no loader.
 *
 * Behaviour
 *   A command runs only when it has been flushed and all that it waits for has ended, and then at
 *   once, inside the call that made this so. clFlush, clFinish, clReleaseCommandQueue and a
 *   blocking enqueue flush their own queue; clWaitForEvents flushes the listed events' queues.
 *   Nothing else flushes. A command whose wait list holds a failed event fails too; the next in its
 *   queue goes on. Callbacks run on a driver thread, "sim", which starts on need, takes no signals
 *   and ends when idle. No lock is held in a callback or a hook. clSetCommandQueueProperty
 *   finishes the queue before it changes its order.
 *   A freed handle is the next to be given out. NULL, or a handle of another kind, gets OpenCL's
 *   error. Use of a queue or event after its last release aborts, with "sim: abort: ..." on stderr.
 *   So does a handle that belongs to another copy of this driver.
 *
 * Commands
 *   These move data: buffer read, write, copy, fill and map; SVM and USM copy and fill; native
 *   kernels; the kernels of kernels.h. Any other kernel in a program's source does nothing; one
 *   named never_ends never does, and one named fails ends with CL_OUT_OF_RESOURCES. Every other
 *   clEnqueue* looks only at its queue, blocking flag, wait list and event, so the rest may be 0.
 *   By address: clCreateCommandQueueWithPropertiesKHR; USM's allocations and frees (the blocking
 *   one waits for the whole context and flushes nothing); semaphores (the first of a list counts);
 *   command buffers (of clCommandNDRangeKernelKHR); and clEnqueueNothingSIM, which no table knows.
 *
 * Deadlock
 *   "sim: deadlock: ..." on stderr, and _exit(SIM_DEADLOCK), when a thread blocks or polls in the
 *   driver and no thread could change that. To poll is to get SIM_POLLS unfinished answers while
 *   nothing changes. A thread outside the driver counts as able unless /proc shows it in a futex
 *   wait with no timeout. So each of the library's threads that may flush or call back late
 *   (clautoflush-tmr, -run and -cb) counts for as long as it lives, even if it polls, but not while
 *   it is blocked in the driver. Its other threads never flush, and count only while they run.
 *   A poller that also gets finished answers has 2 s longer, since the library may be withholding
 *   them. Where /proc cannot tell (qemu, a sanitizer's thread), the verdict comes after
 *   SIM_PATIENCE_MS.
 *
 * Variables
 *   SIM_LOG=FILE       appends "CALL qN THREAD" on entry to each call. Queues count from 1 in order
 *                      of creation; q0 is none. THREAD is the thread's name.
 *   SIM_DEADLOCK=off   hangs instead of reporting
 *   SIM_PATIENCE_MS=N  how long a wait may see no change at all (30000)
 *   SIM_POLL_MS=N      how long a program may poll in vain and still go on by itself (100)
 *   SIM_FAIL_FLUSH=N   the first N clFlush calls do nothing and return CL_OUT_OF_RESOURCES
 *   SIM_LAG_MS=N       flushed work runs only when it is waited for or queried, or N ms later
 *                      (0; 1 with finish_forgets)
 *   SIM_PLATFORMS=2    a second platform; each aborts on the other's extension functions
 *   SIM_DEVICE=TYPE    the device's type: gpu (the default), cpu or accelerator
 *   SIM_AS=DRIVER      that driver's name, version and faults:
 *       rusticl   batches finish_forgets holds_lock serial_waits no_wait_for_events
 *       clover    eager needs_fence inline_callbacks
 *       oclgrind  runs_in_flush inline_callbacks drops_late_callbacks one_thread
 *       xrt       eager flush_waits_for_completion
 *       angle     flushes_dependencies flush_waits_for_gates locks_in_flush callbacks_hold_lock
 *       clvk      finish_locks_after_flush events_outlive_queue
 *       eager     eager
 *   SIM_NAME=NAME      another platform name, so the same faults on a driver that nobody knows
 *   SIM_VERSION=TEXT   another CL_DRIVER_VERSION
 *   SIM_FAULTS=A,B     further faults:
 *       eager                 submits at once
 *       batches               what one flush took shows as complete only when all of it has run,
 *                             except to a wait or a dependent command
 *       finish_forgets        clFinish waits only if there is something left for it to flush
 *       holds_lock            clFinish and blocking enqueues keep flushes and enqueues out of the
 *                             queue; waits and queries stop while the event's callback is due
 *       waits_always_flush    clWaitForEvents flushes for an event that has ended too, as the
 *                             specification has it; by default it skips that, as a driver may
 *       serial_waits          clWaitForEvents flushes for an event only when those before are done
 *       no_wait_for_events    clEnqueueWaitForEvents aborts
 *       needs_fence           a command shows as complete only by a flush after it ran, a wait
 *                             or a callback, so a flush does not last for a gated one; a released
 *                             queue may be used while it has events
 *       runs_in_flush         clFlush and the last release are clFinish, and earlier releases
 *                             flush nothing; a wait runs what it needs, from any queue, and no more
 *       inline_callbacks      callbacks run inside the call that made them due
 *       drops_late_callbacks  a callback on a completed event is never called
 *       one_thread            aborts on a flush while another thread is in a call that takes a
 *                             queue or an event, and not in a callback
 *       only_1_1              is OpenCL 1.1, and aborts on 1.2's marker and barrier
 *       flushes_dependencies  every flush also submits what its commands need from other queues
 *       flush_waits_for_gates clFlush and every release submit, and then block while the queue
 *                             holds a command that stands, however indirectly, behind an unset
 *                             user event
 *       flush_waits_for_completion
 *                             clFlush and the last release are clFinish, and flush no other queue
 *       locks_in_flush        clFlush and a release hold the queue's lock while they wait. That
 *                             lock keeps out the queue's enqueues and its flushes of every kind.
 *       callbacks_hold_lock   a callback waits for its queue's lock, and holds it while it runs
 *       finish_holds_lock     clFinish holds the queue's lock while it waits
 *       finish_locks_after_flush
 *                             it does so only if an earlier flush took commands that have yet to
 *                             end (see SIM_LAG_MS), and then waits for their callbacks too
 *       events_outlive_queue  the last release frees a queue that has drained, and a wait for one
 *                             of its events then aborts
 *       frees_unset_events    a user event that is released unset is freed with its callbacks
 *       finish_returns_error  clFinish returns the error of the queue's last command, unless that
 *                             had ended and had been released before the call
 *       failure_sticks        once a command has failed, so do all that its queue runs later
 *       null_marker           clEnqueueMarker accepts a null event
 *       blocks_without_fence  with needs_fence, a blocking enqueue that ran at once does not show
 *                             as complete either
 */
#ifndef SIM_H
#define SIM_H

#include <CL/cl.h>
#include <stdbool.h>

#define SIM_DEADLOCK 86
#define SIM_POLLS 100

struct sim_call {
    const char *name;       /* "clFlush" */
    cl_command_queue queue; /* the call's queue argument, or NULL */
    cl_event event;         /* its event argument, the first for clWaitForEvents, or NULL */
    bool leaving;
};

/* Runs on the calling thread before a call looks at its arguments, and again when the call has had
 * its effect. It may block, and may call OpenCL, which comes back to the hook. */
typedef void sim_hook(const struct sim_call *call, void *data);

/* None of these is logged or hooked. */
struct sim_control {
    void (*set_hook)(sim_hook *hook, void *data);  /* NULL for none */
    void (*fail_flushes)(unsigned count);          /* as SIM_FAIL_FLUSH, from now */
    unsigned (*flushes)(cl_command_queue queue);   /* clFlush calls on it that succeeded */
    unsigned (*unflushed)(cl_command_queue queue); /* commands that it still keeps back */
    unsigned (*live_events)(void);                 /* events that somebody has yet to release */
    bool (*in_call)(void); /* whether this thread is; a signal handler may ask */

    /* Counts as an unfinished poll. Call it in a loop that waits on memory or for a callback, so
     * that such a hang is reported too. */
    void (*poll)(void);
};

/* NULL on any other driver. */
static inline const struct sim_control *sim_control(cl_platform_id platform)
{
    return clGetExtensionFunctionAddressForPlatform(platform, "clControlSIM");
}

typedef cl_int(CL_API_CALL *clEnqueueNothingSIM_fn)(cl_command_queue queue, cl_uint wait_count,
                                                    const cl_event *wait_list, cl_event *event);

#endif
