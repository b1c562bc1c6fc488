/* Allocation, lists, files and messages. Running out of memory ends the program. */
#ifndef LINT_UTIL_H
#define LINT_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The exit status. The highest that applies is returned. */
enum status { STATUS_CLEAN, STATUS_FINDINGS, STATUS_TROUBLE };

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* A growing array of pointers, empty when zeroed. */
struct list {
    void **items;
    size_t count;
    size_t capacity;
};

/* Visits every item, those pushed on the way included, so a list can be its own work queue. */
#define LIST_EACH(type, item, list)                                                                \
    for (size_t item##_at = 0, item##_go = 1; item##_go; item##_go = 0)                            \
        for (type item; item##_at < (list).count && (item = (list).items[item##_at], true);        \
             item##_at++)

/* Empties a table of uthash's, and frees its items. */
#define HASH_FREE(table)                                                                           \
    do {                                                                                           \
        __typeof__(table) item_ = (table);                                                         \
        HASH_CLEAR(hh, table);                                                                     \
        for (void *next_; item_; item_ = next_) {                                                  \
            next_ = item_->hh.next;                                                                \
            free(item_);                                                                           \
        }                                                                                          \
    } while (0)

void list_push(struct list *list, void *item);
void list_free(struct list *list);
void list_free_with_items(struct list *list);

/* Ends the program if an allocation gave NULL. */
void *must(void *memory);
/* Zeroed memory. */
void *allocate(size_t count, size_t size);
/* A new string, for the caller to free. */
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
/* One line on stderr, after the program's name. */
void complain(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

bool is_regular_file(const char *path);
/* The rest of a stream, up to any NUL, as a new string. */
char *read_text(FILE *file);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* A new copy without the white space at its ends. */
char *trimmed(const char *text);
/* Whether a character can be part of a name in C. */
bool is_name_character(char character);
/* What follows the C string or character constant at `text`. It ends with its line at the latest.
 */
const char *skip_quoted(const char *text);

#endif
