/* Finds the user's own lines for a report, and says what would bring those that are missing. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "hangs/report.h"
#include "os/module.h"
#include "sites/python.h"

#define LOOKS_AT_A_RUNNING_THREAD 10

static void locate(call_site *site)
{
    *site = site_capture_stack(*site);
}

/* A stack costs too much for every call, except in serial mode, which is slow anyway. */
void places_add_hooks(struct observer *observer)
{
    if (findings_are_sought())
        return;
    observer->locate = options.mode == MODE_SERIAL ? locate : NULL;
    observer->locate_rare = locate;
}

call_site writer_unwind(struct writer *writer, call_site site, const struct anchor *anchor)
{
    call_site unwound = anchor->return_address ? site_unwind(writer->symbols, anchor) : NULL;
    return unwound && unwound != anchor->return_address ? unwound : site;
}

static bool find_own_frame(const struct place *place, bool own, void *through_binding)
{
    *(bool *)through_binding |= python_is_binding(place->module);
    return own;
}

static void note_what_lacks(struct writer *writer, call_site site, const struct place *place)
{
    unsigned lacks = NOTHING_LACKS;
    if (!*place->module || place->python)
        return;
    bool through_binding = false;
    bool has_own_frame = site_walk(writer->symbols, site, find_own_frame, &through_binding);
    if (through_binding && !OBSERVED(locate))
        lacks = LACKS_PYTHON;
    else if (!has_own_frame && options.mode != MODE_SERIAL)
        lacks = LACKS_WRAPPERS_CALLER;
    else if (!place->line)
        lacks = LACKS_DEBUG_INFO;
    if (lacks <= writer->lacks)
        return;
    writer->lacks = lacks;
    snprintf(writer->module_without_lines, sizeof writer->module_without_lines, "%.63s",
             file_name(place->module));
}

void writer_put_site(struct writer *writer, const char *key, call_site site)
{
    if (site != writer->last_site) {
        writer->last_site = site;
        site_resolve(writer->symbols, site, &writer->last_place);
        note_what_lacks(writer, site, &writer->last_place);
    }
    place_text(&writer->message, &writer->last_place);
    place_json(&writer->message, key, &writer->last_place);
}

void writer_put_remedy(struct writer *writer)
{
    struct message *message = &writer->message;
    if (writer->lacks == LACKS_PYTHON)
        message_line(message,
                     "  For Python's files and lines, run with -v (CLAUTOFLUSH_LOG=info).");
    else if (writer->lacks != NOTHING_LACKS && !writer->symbols)
        message_line(message, "  %s", symbols_remedy());
    else if (writer->lacks == LACKS_WRAPPERS_CALLER)
        message_line(message,
                     "  For your lines behind the wrapper, use %s--mode=serial for launches.",
                     OBSERVED(locate) ? "" : "-v for commands with events, or ");
    else if (writer->lacks == LACKS_DEBUG_INFO)
        message_line(message, "  For files and lines, build %s with -g or install its debug file.",
                     writer->module_without_lines);
}

/* The kernel ends this file with the stack pointer and the address of a thread that sleeps. */
static bool read_sleeping_thread(pid_t thread, struct anchor *anchor)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/self/task/%d/syscall", thread);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, text, sizeof text - 1);
    if (fd >= 0)
        close(fd);
    text[size > 0 ? size : 0] = '\0';
    char *last = strrchr(text, ' '),
         *before = last ? memrchr(text, ' ', (size_t)(last - text)) : NULL;
    if (before)
        *anchor = (struct anchor){(const void *)(uintptr_t)strtoull(last, NULL, 16),
                                  (const void *)(uintptr_t)strtoull(before, NULL, 16), NULL};
    return before;
}

struct frame_search {
    const struct place *function;
    const char *our_module;
    struct place found;
};

/* The innermost frame is usually libc's, so the first in the callback's own module is preferred.
 * The frames beyond ours are not the callback's. */
static bool take_callbacks_frame(const struct place *place, bool own, void *data)
{
    struct frame_search *search = data;
    bool is_wanted = own && !strcmp(place->module, search->function->module) &&
                     strstr(place->file, "/usr/include/") != place->file;
    if (is_wanted || !*search->found.module)
        search->found = *place;
    return is_wanted || !strcmp(file_name(place->module), search->our_module);
}

void writer_put_callback(struct writer *writer, const struct running_callback *callback,
                         const char *indent)
{
    NO_CANCELLATION;
    struct message *message = &writer->message;
    struct place function;
    site_resolve(writer->symbols, (const char *)callback->function + 1, &function);
    message_line(message, "%sIts function is ", indent);
    if (*function.function)
        message_text(message, "%s", function.function);
    else
        place_text(message, &function);
    place_json(message, "function", &function);

    struct anchor anchor = callback->anchor;
    for (int look = 0; look < LOOKS_AT_A_RUNNING_THREAD && !anchor.return_address; look++)
        if (!read_sleeping_thread(callback->thread, &anchor))
            sleep_a_moment();
    if (!anchor.return_address) {
        message_text(message, ". It was not seen to sleep, so only a debugger can find its line.");
        return;
    }
    struct frame_search search = {&function, module_name((const void *)locate), {.line = 0}};
    site_walk(writer->symbols, site_unwind(writer->symbols, &anchor), take_callbacks_frame,
              &search);
    message_text(message, ", and it stands at ");
    place_text(message, &search.found);
    place_json(message, "stands_at", &search.found);
}
