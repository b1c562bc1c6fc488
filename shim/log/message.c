/* Builds a message as text or JSON. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "log/log.h"

#define TIME_SIZE 40

/* The length of the well-formed UTF-8 sequence at s (RFC 3629), or 0. */
static int utf8_length(const unsigned char *s)
{
    if (*s < 0x80)
        return 1;
    if (*s < 0xc2 || *s > 0xf4)
        return 0;
    int length = *s < 0xe0 ? 2 : *s < 0xf0 ? 3 : 4;
    int low = *s == 0xe0 ? 0xa0 : *s == 0xf0 ? 0x90 : 0x80;
    int high = *s == 0xed ? 0x9f : *s == 0xf4 ? 0x8f : 0xbf;
    for (int i = 1; i < length; i++, low = 0x80, high = 0xbf)
        if (s[i] < low || s[i] > high)
            return 0;
    return length;
}

static void put_json_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *s = (const unsigned char *)text; *s;) {
        int length = utf8_length(s);
        if (*s == '"' || *s == '\\')
            fprintf(file, "\\%c", *s);
        else if (*s == '\n')
            fputs("\\n", file);
        else if (*s < ' ' || !length) /* a stray byte is read as Latin-1 */
            fprintf(file, "\\u%04x", *s);
        else
            fwrite(s, 1, (size_t)length, file);
        s += length ? length : 1;
    }
    fputc('"', file);
}

static FILE *put_key(struct message *message, const char *key)
{
    FILE *file = message->json.file;
    if (message->needs_comma)
        fputc(',', file);
    if (key)
        fprintf(file, "\"%s\":", key);
    message->needs_comma = true;
    return file;
}

void message_string(struct message *message, const char *key, const char *value)
{
    if (value)
        put_json_string(put_key(message, key), value);
}

void message_number(struct message *message, const char *key, uint64_t value)
{
    fprintf(put_key(message, key), "%" PRIu64, value);
}

void message_signed_number(struct message *message, const char *key, int64_t value)
{
    fprintf(put_key(message, key), "%" PRId64, value);
}

void message_boolean(struct message *message, const char *key, bool value)
{
    fputs(value ? "true" : "false", put_key(message, key));
}

void message_json(struct message *message, const char *key, const char *json)
{
    fputs(json, put_key(message, key));
}

void message_open(struct message *message, const char *key, char bracket)
{
    fputc(bracket, put_key(message, key));
    message->needs_comma = false;
}

void message_close(struct message *message, char bracket)
{
    fputc(bracket, message->json.file);
    message->needs_comma = true;
}

__attribute__((format(printf, 2, 0))) static void put_text(struct message *message,
                                                           const char *format, va_list args)
{
    char *text;
    if (vasprintf(&text, format, args) < 0)
        return;
    for (const unsigned char *s = (const unsigned char *)text; *s; s++) {
        if (*s < ' ' || *s == 0x7f || !utf8_length(s)) {
            fprintf(message->text.file, "\\x%02x", *s);
        } else {
            int length = utf8_length(s);
            fwrite(s, 1, (size_t)length, message->text.file);
            s += length - 1;
        }
    }
    free(text);
}

#define PUT_ARGUMENTS(message, format)                                                             \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        put_text(message, format, args);                                                           \
        va_end(args);                                                                              \
    } while (0)

void message_text(struct message *message, const char *format, ...)
{
    PUT_ARGUMENTS(message, format);
}

void message_line(struct message *message, const char *format, ...)
{
    fputc('\n', message->text.file);
    PUT_ARGUMENTS(message, format);
}

static bool buffer_open(struct buffer *buffer)
{
    buffer->file = open_memstream(&buffer->data, &buffer->size);
    return buffer->file != NULL;
}

/* Returns whether the buffer holds all that was written to it. */
static bool buffer_close(struct buffer *buffer)
{
    bool whole = !ferror(buffer->file);
    return fclose(buffer->file) == 0 && whole && buffer->data;
}

/* The time is a number, because converting it to a date takes a lock that a fork may orphan. */
static void format_time(char text[static TIME_SIZE])
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(text, TIME_SIZE, "%lld.%03d", (long long)now.tv_sec, (int)(now.tv_nsec / 1000000));
}

/* UTC, worked out here since gmtime_r takes that lock too. The calendar repeats every 400 years,
 * and a year that begins in March has its leap day at the end. */
static void put_date(struct message *message, struct timespec now)
{
    long days = (long)(now.tv_sec / 86400) + 719468, second = (long)(now.tv_sec % 86400);
    long of_era = days % 146097;
    long year = (of_era - of_era / 1460 + of_era / 36524 - of_era / 146096) / 365;
    long of_year = of_era - (365 * year + year / 4 - year / 100), month = (5 * of_year + 2) / 153;
    message_text(message, "%ld-%02ld-%02ldT%02ld:%02ld:%02ld.%03ldZ ",
                 days / 146097 * 400 + year + (month >= 10), (month + 2) % 12 + 1,
                 of_year - (153 * month + 2) / 5 + 1, second / 3600, second / 60 % 60, second % 60,
                 now.tv_nsec / 1000000);
}

/* A file may gather many processes' lines over a long time, so there each says when and whose. */
static void put_prefix(struct message *message, const char *type)
{
    if (options.log_file) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        put_date(message, now);
        message_text(message, "%s ", program_invocation_short_name);
    }
    message_text(message, "clautoflush[%d]: %s: ", getpid(), type);
}

bool message_begin(struct message *message, const char *type)
{
    *message = (struct message){0};
    if (!buffer_open(&message->text))
        return false;
    if (!buffer_open(&message->json)) {
        buffer_close(&message->text);
        free(message->text.data);
        return false;
    }
    if (options.log_format == FORMAT_TEXT)
        put_prefix(message, type);
    message->prefix = (size_t)ftell(message->text.file);
    char time[TIME_SIZE];
    format_time(time);
    message_open(message, NULL, '{');
    message_string(message, "type", type);
    message_number(message, "pid", (uint64_t)getpid());
    message_json(message, "time", time);
    message_string(message, "program", program_invocation_short_name);
    return true;
}

/* The field is the same in either format, so it has neither the prefix nor the line's end. */
static void put_text_as_field(struct message *message)
{
    char *end = message->text.data + message->text.size - (options.log_format == FORMAT_TEXT);
    char last = *end;
    *end = '\0';
    message_string(message, "message", message->text.data + message->prefix);
    *end = last;
}

bool message_end(struct message *message)
{
    if (options.log_format == FORMAT_TEXT)
        fputc('\n', message->text.file);
    bool whole = buffer_close(&message->text);
    if (whole)
        put_text_as_field(message);
    fputs("}\n", message->json.file);
    return buffer_close(&message->json) && whole;
}

void message_write(const struct message *message)
{
    const struct buffer *sent = options.log_format == FORMAT_JSON ? &message->json : &message->text;
    log_write(sent->data, sent->size);
}

void message_free(struct message *message)
{
    free(message->text.data);
    free(message->json.data);
}

void message_send(struct message *message)
{
    if (message_end(message))
        message_write(message);
    message_free(message);
}

void log_line(const char *type, const char *format, ...)
{
    KEEP_ERRNO;
    struct message message;
    if (message_begin(&message, type)) {
        PUT_ARGUMENTS(&message, format);
        message_send(&message);
    }
}

void log_plain_warning(const char *text)
{
    char line[320], time[TIME_SIZE];
    format_time(time);
    int size =
        options.log_format == FORMAT_JSON
            ? snprintf(line, sizeof line,
                       "{\"type\":\"warning\",\"pid\":%d,\"time\":%s,\"message\":\"%.160s\"}\n",
                       getpid(), time, text)
            : snprintf(line, sizeof line, "clautoflush[%d]: warning: %.160s\n", getpid(), text);
    if (options.log >= LOG_WARN)
        log_write(line, (size_t)size);
}
