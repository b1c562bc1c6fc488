/* Programs that only look stuck for a while, and ones whose state is asked for. */
#include <signal.h>

#include "hanging.h"

static atomic_int calls;

/* The test lets the program go on by creating the file that the argument names. */
static void await_test(void)
{
    while (access(arguments[0], F_OK) != 0)
        usleep(1000);
}

static void *open_after_a_stop(void *gate)
{
    usleep(100000);
    raise(SIGSTOP);
    usleep(100000);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

SCENARIO(stopped_in)
{
    cl_event gate = new_gate(), read = fetch(a, gate);
    CL(clSetEventCallback(read, CL_COMPLETE, count_call, &calls));
    flush(a);
    pthread_t opener = spawn(open_after_a_stop, gate);
    if (!strcmp(arguments[0], "poll"))
        poll_status(read);
    while (!strcmp(arguments[0], "callback") && !calls)
        usleep(1000);
    CL(clFinish(a));
    pthread_join(opener, NULL);
}

/* The argument says how the thread learns that its other work has completed. */
SCENARIO(cancel_flag)
{
    cl_event cancelled = new_gate();
    for (int i = 1; i <= 100 && status_of(cancelled) != CL_COMPLETE; i++, usleep(10000)) {
        cl_event read = fetch(a, NULL);
        flush(a);
        if (!strcmp(arguments[0], "finish"))
            CL(clFinish(a));
        if (!strcmp(arguments[0], "wait"))
            CL(clWaitForEvents(1, &read));
        if (!strcmp(arguments[0], "poll"))
            poll_status(read);
        if (!strcmp(arguments[0], "callback"))
            CL(clSetEventCallback(read, CL_COMPLETE, count_call, &calls));
    }
}

/* It keeps work ready behind a user event, until a request comes. */
SCENARIO(idle_server)
{
    cl_event request = new_gate();
    CL(clSetEventCallback(fetch(a, request), CL_COMPLETE, count_call, &calls));
    flush(a);
    await_test();
    CL(clSetUserEventStatus(request, CL_COMPLETE));
    CL(clFinish(a));
    AWAIT(calls);
}

CALLBACK(leave_at_once)
{
    _exit(0);
}

/* The same, but the callback leaves no time for anything after it. */
SCENARIO(idle_until_exit)
{
    cl_event request = new_gate();
    CL(clSetEventCallback(fetch(a, request), CL_COMPLETE, leave_at_once, NULL));
    flush(a);
    await_test();
    CL(clSetUserEventStatus(request, CL_COMPLETE));
    stay();
}

/* It keeps showing the status of its last frame, for which it has never waited. */
SCENARIO(idle_viewer)
{
    cl_event frame = fetch(a, NULL);
    poll_status(frame);
    while (access(arguments[0], F_OK) != 0 && status_of(frame) == CL_COMPLETE)
        usleep(1000);
    poll_status(fetch(a, NULL));
}

static void hold_up(const struct sim_call *call, void *name)
{
    if (!strcmp(call->name, name))
        await_test();
}

SCENARIO(slow_build)
{
    sim->set_hook(hold_up, "clBuildProgram");
    idle_program();
    fetch_now(a, NULL);
}

/* The build ends, and only then does the program wait for a callback that never comes. */
SCENARIO(slow_build_then_stuck)
{
    CL(clSetEventCallback(step(a, new_gate()), CL_COMPLETE, count_call, &calls));
    sim->set_hook(hold_up, "clBuildProgram");
    idle_program();
    stay();
}

CALLBACK(take_time)
{
    await_test();
}

SCENARIO(slow_callback)
{
    CL(clSetEventCallback(fetch(a, NULL), CL_COMPLETE, take_time, NULL));
    flush(a);
    stay();
}

/* Something of every kind, for a dump. */
SCENARIO(busy_state)
{
    cl_event gate = new_gate();
    CL(clSetEventCallback(step(a, gate), CL_COMPLETE, count_call, &calls));
    fetch(b, step(b, NULL));
    CL(clFinish(a));
}

static struct sigaction earlier;

static void handle_and_pass_on(int number, siginfo_t *info, void *registers)
{
    if (write(STDOUT_FILENO, "handled\n", 8) == 8)
        earlier.sa_sigaction(number, info, registers);
}

SCENARIO(handles_signal)
{
    struct sigaction action = {.sa_sigaction = handle_and_pass_on, .sa_flags = SA_SIGINFO};
    EXPECT(sigaction(SIGUSR1, &action, &earlier) == 0);
    step(a, new_gate());
    CL(clFinish(a));
}

static void note_call(int number)
{
    calls += number == SIGURG;
}

static void await_claim(void)
{
    struct sigaction present = {.sa_handler = note_call};
    for (; present.sa_handler == note_call; usleep(1000))
        EXPECT(sigaction(SIGURG, NULL, &present) == 0);
}

/* The handler is removed by the program, or with an argument by its own first call. */
SCENARIO(removes_handler)
{
    struct sigaction own = {.sa_handler = note_call,
                            .sa_flags = arguments[0] ? (int)SA_RESETHAND : 0};
    EXPECT(sigaction(SIGURG, &own, &earlier) == 0);
    await_claim();
    raise(SIGURG);
    EXPECT(calls == 1);
    if (!arguments[0])
        EXPECT(sigaction(SIGURG, &earlier, NULL) == 0);
    raise(SIGURG);
    EXPECT(calls == 1);
    fetch_now(a, NULL);
}

SCENARIO(state_after_cures)
{
    poll_status(fetch(a, NULL));
    marker(b, step(a, NULL));
    CL(clFinish(b));
    marker(c, new_gate());
    CL(clFinish(c));
}
