/* Messages, as text or as JSON. Each is one write to a file, and leaves errno and signals as they
 * were. Any thread may log. A write can take a while, so never log with the records locked. */
#ifndef CLAUTOFLUSH_LOG_LOG_H
#define CLAUTOFLUSH_LOG_LOG_H

#include <stdio.h>

#include "log/options.h"

/* A message under construction. The text is for people; in JSON it becomes the "message" field,
 * beside the others. */
struct message {
    struct buffer {
        FILE *file;
        char *data;
        size_t size;
    } text, json;
    bool needs_comma;
    size_t prefix; /* the length of the text's "clautoflush[pid]: type: " */
};

/* Returns false, with nothing to send, when memory has run out. */
bool message_begin(struct message *message, const char *type);
void message_send(struct message *message);

/* The parts of message_send. If message_end returns true, the data of both buffers is whole. */
bool message_end(struct message *message);
void message_write(const struct message *message);
void message_free(struct message *message);

/* Both escape control characters, so a kernel name or a path cannot break a line. */
void message_text(struct message *message, const char *format, ...) PRINTF(2);
void message_line(struct message *message, const char *format, ...) PRINTF(2);

/* JSON fields. The key is NULL inside an array. A NULL string leaves the field out. */
void message_string(struct message *message, const char *key, const char *value);
void message_number(struct message *message, const char *key, uint64_t value);
void message_signed_number(struct message *message, const char *key, int64_t value);
void message_boolean(struct message *message, const char *key, bool value);
void message_json(struct message *message, const char *key, const char *json);
void message_open(struct message *message, const char *key, char bracket);
void message_close(struct message *message, char bracket);

void log_line(const char *type, const char *format, ...) PRINTF(2);

#define log_at(level, ...) (options.log >= (level) ? log_line(__VA_ARGS__) : (void)0)
#define log_warn(...) log_at(LOG_WARN, "warning", __VA_ARGS__)
#define log_info(...) log_at(LOG_INFO, "info", __VA_ARGS__)
#define log_trace(...) log_at(LOG_TRACE, "trace", __VA_ARGS__)

#define log_warn_once(...)                                                                         \
    do {                                                                                           \
        static atomic_bool warned;                                                                 \
        if (!atomic_exchange(&warned, true))                                                       \
            log_warn(__VA_ARGS__);                                                                 \
    } while (0)

/* A warning that needs no memory. The text must need no escaping. */
void log_plain_warning(const char *text);

/* Notes which file stderr is, and expands %q{VAR} in the name of the log file. */
void log_start(void);

/* Writes a whole message to the log file or stderr. */
void log_write(const char *data, size_t size);

/* Writes a whole message to this descriptor. What a reader makes no room for is dropped. Returns 0
 * or an errno. */
int log_write_to(int fd, const char *data, size_t size);

/* Whether descriptor 2 is still meant for messages. stderr_start notes what it was at first. */
void stderr_start(void);

/* The program has put another file there by dup2. This is safe in a signal handler. */
void stderr_redirected(void);
bool stderr_is_a_log(void);

/* If stderr is now a file with no name, as under a test runner's capture, this gives the descriptor
 * on which the first stderr is being kept. Otherwise it gives -1. */
int stderr_behind_capture(void);

/* Writes all of it. Returns 0 or an errno, and lets no signal that it causes reach the program. */
int write_quietly(int fd, const char *data, size_t size);

#endif
