/* Words a place. */
#include <inttypes.h>

#include "sites/site.h"

void place_text(struct message *message, const struct place *place)
{
    if (!*place->module) {
        message_text(message, "an unknown place");
        return;
    }
    if (place->python) {
        message_text(message, "%s:%d in %s", place->file, place->line, place->function);
        return;
    }
    if (place->line)
        message_text(message, "%s:%d%s", place->file, place->line, *place->function ? " in " : " ");
    message_text(message, "%s%s(%s+0x%" PRIxPTR ")", place->function, *place->function ? " " : "",
                 file_name(place->module), place->offset);
}

void place_json(struct message *message, const char *key, const struct place *place)
{
    if (!*place->module)
        return;
    message_open(message, key, '{');
    message_string(message, "module", place->module);
    if (!place->python)
        message_number(message, "offset", place->offset);
    if (*place->function)
        message_string(message, "function", place->shortened ? place->full_name : place->function);
    if (place->line) {
        message_string(message, "file", place->file);
        message_number(message, "line", (uint64_t)place->line);
    }
    message_close(message, '}');
}
