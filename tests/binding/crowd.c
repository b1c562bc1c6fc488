/* Takes up static thread-local storage, of which the dynamic linker has only so much to spare. */
static _Thread_local char space[16] __attribute__((tls_model("initial-exec")));

char *crowd(void);

char *crowd(void)
{
    return space;
}
