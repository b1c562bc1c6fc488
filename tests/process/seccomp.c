/* A process that forbids itself new threads once OpenCL is set up. The argument is "errno" or
 * "kill". */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "support/stage.h"

#define SYS_CLONE3 435 /* on every architecture; older headers lack it */

static void forbid_threads(void)
{
    unsigned action =
        strcmp(arguments[0], "kill") == 0 ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | EPERM;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_CLONE3, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, action),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter))
        exit(SKIPPED);
}

static int count_threads(void)
{
    int count = 0;
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    EXPECT(status);
    while (!count && fgets(line, sizeof line, status))
        sscanf(line, "Threads: %d", &count);
    fclose(status);
    return count;
}

SCENARIO(no_more_threads)
{
    static atomic_int calls;
    while (count_threads() > 1) /* the library's end when they are idle */
        usleep(10000);
    forbid_threads();
    poll_status(step(b, step(a, NULL)));
    CL(clSetEventCallback(fetch(b, step(a, NULL)), CL_COMPLETE, count_call, &calls));
    AWAIT(calls);
}
