/* The two address lookups. Each platform has its own function behind one wrapper of ours. */
#include "extension.h"

#include "base/log.h"
#include "calls.h"
#include "enqueue.h"
#include "life.h"

atomic_bool extension_unknown;
static _Atomic(const struct driver *) providers[API_CALLS];

const union api *extension_api(const struct driver *driver, enum api_call call)
{
    return driver_api(driver ? driver : providers[call]);
}

static void note_unknown(const char *name)
{
    log_info("%s is not a call that the library knows; its events will be flushed when they are "
             "waited for",
             name);
    lock();
    /* Records of released events would be mistaken for those of its events. Any that were still
     * of use will be adopted again. */
    if (!atomic_exchange(&extension_unknown, true))
        for (struct event *event = event_next(NULL), *next; event; event = next) {
            next = event_next(event);
            if (!event->need.user)
                event_forget(event->handle);
        }
    unlock();
}

/* `driver` is NULL where the program named no platform. */
static void *wrap(struct driver *driver, const char *name, void *address)
{
    KEEP_ERRNO;
    if (!address || !name || options.mode == MODE_OFF || module_is_ours(address))
        return address;
    enum api_call call = api_find(name);
    if (call == API_CALLS) {
        if (strncmp(name, "clEnqueue", strlen("clEnqueue")) == 0)
            note_unknown(name);
        return address;
    }

    bool has_slot = api_rows[call].way == EXPORTED;
    if (has_slot && life_by_layer && module_offers_api(address) && !module_is_driver(address))
        return address; /* the loader's stub leads through the layer */
    union api *api = driver ? &driver->api : &real;
    if (!has_slot || !real_provides(api, call))
        api->slot[call] = (api_function)address;
    if (driver && !has_slot)
        providers[call] = driver;
    return (void *)tracking_entries.slot[call];
}

void *on_clGetExtensionFunctionAddress(UNUSED const void *caller, const char *function)
{
    return wrap(NULL, function, real.clGetExtensionFunctionAddress(function));
}

void *on_clGetExtensionFunctionAddressForPlatform(UNUSED const void *caller,
                                                  cl_platform_id platform, const char *function)
{
    void *address = real.clGetExtensionFunctionAddressForPlatform(platform, function);
    return wrap(address ? driver_of_platform(platform) : NULL, function, address);
}

void extension_adopt_unknown(cl_uint count, const cl_event *events)
{
    KEEP_ERRNO;
    for (cl_uint i = 0; i < count && events[i]; i++) {
        lock();
        bool known = event_lookup(events[i]);
        unlock();
        cl_command_queue handle = NULL;
        if (!known)
            real.clGetEventInfo(events[i], CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL);
        struct queue *queue = queue_find(handle);
        if (!queue)
            continue;
        cl_event event = events[i], *result = &event;
        struct enqueue unknown = {API_CALLS, .command.call = "an unknown command",
                                  .event = &result};
        enqueue_count(queue, &unknown, NEVER); /* it came at some earlier position */
    }
}
