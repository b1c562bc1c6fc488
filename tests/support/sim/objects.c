/* Handles. Their memory is never given back, so a dead one can always be recognised. */
#include "core.h"

unsigned referenced[KINDS];
static struct object *free_objects[KINDS];

void *allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    if (!memory)
        die("out of memory");
    return memory;
}

void *object_new(enum kind kind, size_t size, void *parent)
{
    struct object *object = free_objects[kind];
    if (object) {
        free_objects[kind] = object->next_free;
        /* The loader reads the first word without our lock. */
        memset(&object->kind, 0, size - offsetof(struct object, kind));
    } else {
        object = allocate(size);
        object->dispatch = &dispatch;
    }
    object->kind = kind;
    object->references = 1;
    object->parent = hold(parent);
    object->platform = object->parent->platform;
    referenced[kind]++;
    return object;
}

bool valid(const void *handle, enum kind kind)
{
    const struct object *object = handle;
    if (!object || object->kind != kind)
        return false;
    if (object->dispatch != &dispatch)
        die("a handle of another copy of this driver");
    if (kind == QUEUE && !object->references && !(settings.needs_fence && object->holds))
        die("use of a released queue");
    if (kind == EVENT && !object->references && !((cl_event)handle)->callbacks_owed)
        die("use of a released event");
    return object->references || object->holds;
}

static void collect(struct object *object)
{
    while (!object->references && !object->holds) {
        free(object->storage);
        if (object->kept) {
            object->kept->holds--;
            collect(object->kept);
        }
        LL_PREPEND2(free_objects[object->kind], object, next_free);
        object = object->parent;
        object->holds--;
    }
}

void *hold(void *handle)
{
    if (handle)
        ((struct object *)handle)->holds++;
    return handle;
}

void drop(void *handle)
{
    if (handle) {
        ((struct object *)handle)->holds--;
        collect(handle);
    }
}

cl_int retain(void *handle, enum kind kind, cl_int invalid)
{
    if (!valid(handle, kind))
        return invalid;
    referenced[kind] += !((struct object *)handle)->references++;
    return CL_SUCCESS;
}

cl_int release(void *handle, enum kind kind, cl_int invalid)
{
    struct object *object = handle;
    if (!valid(handle, kind))
        return invalid;
    if (!object->references)
        die("one release too many");
    referenced[kind] -= !--object->references;
    collect(object);
    return CL_SUCCESS;
}

void *result(void *made, cl_int code, cl_int *error)
{
    if (error)
        *error = code;
    return code == CL_SUCCESS ? made : NULL;
}

cl_int answer(struct query query, const void *data, size_t size)
{
    if (query.value && query.size < size)
        return CL_INVALID_VALUE;
    if (query.value)
        memcpy(query.value, data, size);
    if (query.size_out)
        *query.size_out = size;
    return CL_SUCCESS;
}
