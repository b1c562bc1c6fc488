#include "model/observer.h"

struct observer observers[MOST_OBSERVERS + 1];
struct observed_calls observed_calls;

/* Every member is a pointer to a function, so they can be moved without their names. */
void observer_add(const struct observer *observer)
{
    for (size_t at = 0; at < sizeof *observer; at += sizeof(api_function)) {
        api_function taken;
        char *place;
        struct observer *row = observers;
        do {
            place = (char *)row++ + at;
            memcpy(&taken, place, sizeof taken);
        } while (taken);
        ASSERT(row <= observers + MOST_OBSERVERS);
        memcpy(place, (const char *)observer + at, sizeof taken);
    }
}
