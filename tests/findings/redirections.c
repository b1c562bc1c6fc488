/* Scenarios about where messages go. Most make the named file descriptor 2, and have a finding. */
#include <fcntl.h>

#include "owing.h"
#include "support/stage.h"

static int create(int flags)
{
    return open(arguments[0], O_WRONLY | O_CREAT | O_TRUNC | flags, 0600);
}

SCENARIO(reopened)
{
    EXPECT(freopen(arguments[0], "w", stderr));
    setvbuf(stderr, NULL, _IONBF, 0);
    owe();
}

SCENARIO(duplicated)
{
    EXPECT(dup2(create(0), STDERR_FILENO) == STDERR_FILENO);
    owe();
}

SCENARIO(duplicated_and_closed)
{
    int fd = create(0);
    EXPECT(dup2(fd, STDERR_FILENO) == STDERR_FILENO && close(fd) == 0);
    owe();
}

SCENARIO(saved_and_duplicated)
{
    EXPECT(dup(STDERR_FILENO) > 0);
    duplicated_and_closed();
}

SCENARIO(closed_and_reused)
{
    EXPECT(close(STDERR_FILENO) == 0 && create(0) == STDERR_FILENO);
    owe();
}

SCENARIO(closed_and_reused_by_stream)
{
    EXPECT(fclose(stderr) == 0);
    FILE *file = fopen(arguments[0], "w");
    EXPECT(file && fileno(file) == STDERR_FILENO);
    owe();
    fclose(file);
}

SCENARIO(closed_and_reused_as_python_does)
{
    EXPECT(close(STDERR_FILENO) == 0 && create(O_CLOEXEC | O_APPEND) == STDERR_FILENO);
    owe();
}

static void *open_once_reported(void *gate)
{
    while (access("log", F_OK) != 0)
        usleep(1000);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

/* A wait that ends as soon as the file "log" holds its hang report. */
SCENARIO(resumes)
{
    cl_event gate = new_gate();
    pthread_t opener = spawn(open_once_reported, gate);
    fetch_now(a, gate);
    pthread_join(opener, NULL);
}
