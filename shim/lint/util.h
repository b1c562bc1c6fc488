/* Allocation, lists and messages. Running out of memory ends the program. */
#ifndef LINT_UTIL_H
#define LINT_UTIL_H

#include <stdbool.h>
#include <stddef.h>

/* The exit status. The worst one met wins. */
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

void list_push(struct list *list, void *item);
void list_free(struct list *list);
void list_free_with_items(struct list *list);

/* Zeroed memory. */
void *allocate(size_t count, size_t size);
/* A new string, for the caller to free. */
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
/* One line on stderr, after the program's name. */
void complain(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

#endif
