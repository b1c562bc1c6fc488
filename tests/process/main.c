/* life CASE [ARGUMENT...] */
#include "work.h"

static const struct {
    const char *name;
    int (*run)(void);
} cases[] = {
    {"tour", case_tour},
    {"exit", case_exit},
    {"exit_during_flush", case_exit_during_flush},
    {"work_at_exit", case_work_at_exit},
    {"outlive_main", case_outlive_main},
    {"fork", case_fork},
    {"fork_during_flush", case_fork_during_flush},
    {"fork_beside_threads", case_fork_beside_threads},
    {"read_in_child", case_read_in_child},
    {"sigwait", case_sigwait},
    {"interrupts", case_interrupts},
    {"close_stderr", case_close_stderr},
    {"pending_sigpipe", case_pending_sigpipe},
    {"timer_stack", case_timer_stack},
    {"statuses", case_statuses},
    {"outwait_timer", case_outwait_timer},
    {"idle", case_idle},
};

char **arguments;

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < COUNT(cases); i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            arguments = argv + 2;
            int status = cases[i].run();
            puts("done");
            return status;
        }
    }
    puts("no such case");
    return 2;
}
