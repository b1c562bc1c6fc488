#include "os/module.h"

#include <link.h>

#include "os/dlsym.h"

struct search {
    uintptr_t address;
    struct module *module;
};

static int holds_address(struct dl_phdr_info *info, UNUSED size_t size, void *data)
{
    struct search *search = data;
    uintptr_t first = 0;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        first = first ? first : start;
        if (search->address - start < segment->p_memsz) {
            *search->module = (struct module){(void *)first, info->dlpi_name, info->dlpi_addr,
                                              start + segment->p_memsz};
            return true;
        }
    }
    return false;
}

/* dladdr would be shorter, but it takes the dynamic linker's lock. */
bool module_find(const void *address, struct module *module)
{
    *module = (struct module){.path = ""};
    return address && dl_iterate_phdr(holds_address, &(struct search){(uintptr_t)address, module});
}

const void *module_of(const void *address)
{
    struct module module;
    module_find(address, &module);
    return module.id;
}

const char *module_name(const void *address)
{
    struct module module;
    module_find(address, &module);
    return file_name(module.path);
}

static int read_unloads(struct dl_phdr_info *info, UNUSED size_t size, void *unloads)
{
    *(uint64_t *)unloads = info->dlpi_subs;
    return true;
}

uint64_t modules_unloaded(void)
{
    uint64_t unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);
    return unloads;
}

static int add_thread_data(struct dl_phdr_info *info, UNUSED size_t size, void *total)
{
    for (unsigned i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += info->dlpi_phdr[i].p_memsz + info->dlpi_phdr[i].p_align;
    return false;
}

size_t modules_thread_data(void)
{
    size_t total = 0;
    dl_iterate_phdr(add_thread_data, &total);
    return total;
}

bool module_is_ours(const void *address)
{
    return module_of(address) == module_of((const void *)holds_address);
}

/* Wheels rename the loader, but only by a suffix: libOpenCL-0a1b2c3d.so.1.0.0. */
bool module_is_named_loader(const void *address)
{
    return strncmp(module_name(address), "libOpenCL", strlen("libOpenCL")) == 0;
}

EARLY dlsym_function libc_dlsym(void)
{
#ifdef DLSYM_VERSION
    static _Atomic dlsym_function found;
    if (!PEEK(found))
        POKE(found, (dlsym_function)dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION));
    return PEEK(found);
#else
    return dlsym;
#endif
}

EARLY void *real_dlsym(void *handle, const char *name)
{
    void *volatile symbol = libc_dlsym()(handle, name); /* no tail call: RTLD_NEXT means after us */
    return symbol;
}

/* The program itself has no name to be opened by. */
static void *reopen(const void *address, int flags)
{
    struct module module;
    if (!module_find(address, &module) || !*module.path)
        return NULL;
    return dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD | flags);
}

void *module_lookup(const void *address, const char *name)
{
    void *handle = reopen(address, 0), *symbol = NULL;
    if (handle) {
        symbol = real_dlsym(handle, name);
        dlclose(handle);
    }
    dlerror(); /* a failure of ours is not the program's */
    return symbol;
}

void *module_symbol(const void *address, const char *name)
{
    void *symbol = module_lookup(address, name);
    return symbol && module_of(symbol) == module_of(address) ? symbol : NULL;
}

void module_pin(const void *address)
{
    if (!reopen(address, RTLD_NODELETE))
        dlerror();
}
