/* The part of elfutils' libdw that reports use. It is loaded for the first report, and declared
 * here so that building the library does not need it. */
#ifndef CLAUTOFLUSH_SITES_LIBDW_H
#define CLAUTOFLUSH_SITES_LIBDW_H

#include <sys/types.h>

#include "sites/site.h"

enum {
    DW_TAG_inlined_subroutine = 0x1d,
    DW_TAG_subprogram = 0x2e,
    DW_AT_call_file = 0x58,
    DW_AT_call_line = 0x59,
    DW_AT_linkage_name = 0x6e,
};

typedef struct {
    void *address, *unit, *abbreviation;
    long padding;
} Dwarf_Die;

typedef struct {
    unsigned code, form;
    void *value, *unit;
} Dwarf_Attribute;

typedef struct {
    void *find_elf, *find_debuginfo, *section_address;
    char **debuginfo_path;
} Dwfl_Callbacks;

typedef struct {
    pid_t (*next_thread)(void *session, void *data, void **thread_data);
    bool (*get_thread)(void *session, pid_t id, void *data, void **thread_data);
    bool (*memory_read)(void *session, uint64_t address, uint64_t *result, void *data);
    bool (*set_initial_registers)(void *thread, void *thread_data);
    void *detach, *thread_detach;
} Dwfl_Thread_Callbacks;

#define FIND_DEBUG_PARAMS                                                                          \
    void *module, void **data, const char *name, uint64_t base, const char *path,                  \
        const char *link, uint32_t checksum, char **found_path

#define LIBDW(X)                                                                                   \
    X(void *, dwfl_begin, (const Dwfl_Callbacks *))                                                \
    X(int, dwfl_errno, (void))                                                                     \
    X(int, elf_errno, (void))                                                                      \
    X(void, dwfl_linux_proc_find_elf, (void))                                                      \
    X(int, dwfl_build_id_find_debuginfo, (FIND_DEBUG_PARAMS))                                      \
    X(bool, dwfl_attach_state, (void *, void *, pid_t, const Dwfl_Thread_Callbacks *, void *))     \
    X(int, dwfl_getthread_frames, (void *, pid_t, int (*)(void *, void *), void *))                \
    X(bool, dwfl_thread_state_registers, (void *, int, unsigned, const uint64_t *))                \
    X(void, dwfl_thread_state_register_pc, (void *, uint64_t))                                     \
    X(bool, dwfl_frame_pc, (void *, uint64_t *, bool *))                                           \
    X(void, dwfl_end, (void *))                                                                    \
    X(int, dwfl_linux_proc_maps_report, (void *, FILE *))                                          \
    X(int, dwfl_report_end, (void *, void *, void *))                                              \
    X(void *, dwfl_addrmodule, (void *, uint64_t))                                                 \
    X(const char *, dwfl_module_addrname, (void *, uint64_t))                                      \
    X(Dwarf_Die *, dwfl_module_nextcu, (void *, Dwarf_Die *, uint64_t *))                          \
    X(int, dwarf_haspc, (Dwarf_Die *, uint64_t))                                                   \
    X(void *, dwarf_getsrc_die, (Dwarf_Die *, uint64_t))                                           \
    X(const char *, dwarf_linesrc, (void *, uint64_t *, uint64_t *))                               \
    X(int, dwarf_lineno, (void *, int *))                                                          \
    X(int, dwarf_getscopes, (Dwarf_Die *, uint64_t, Dwarf_Die **))                                 \
    X(int, dwarf_getscopes_die, (Dwarf_Die *, Dwarf_Die **))                                       \
    X(int, dwarf_tag, (Dwarf_Die *))                                                               \
    X(const char *, dwarf_diename, (Dwarf_Die *))                                                  \
    X(Dwarf_Attribute *, dwarf_attr, (Dwarf_Die *, unsigned, Dwarf_Attribute *))                   \
    X(Dwarf_Attribute *, dwarf_attr_integrate, (Dwarf_Die *, unsigned, Dwarf_Attribute *))         \
    X(const char *, dwarf_formstring, (Dwarf_Attribute *))                                         \
    X(int, dwarf_formudata, (Dwarf_Attribute *, uint64_t *))                                       \
    X(int, dwarf_getsrcfiles, (Dwarf_Die *, void **, size_t *))                                    \
    X(const char *, dwarf_filesrc, (void *, size_t, uint64_t *, uint64_t *))

/* One thread uses it at a time. */
struct symbols {
#define LIBDW_FIELD(type, name, params) type(*name) params;
    LIBDW(LIBDW_FIELD)
    Dwfl_Callbacks callbacks;
    void *session;

    /* These are for site_unwind. */
    bool attached;
    const struct anchor *anchor;
    int memory; /* a descriptor */
};

/* Opens a file of /proc/self in a way that still works after the main thread has ended. */
int proc_open(const char *name);

/* Opens the debug file that a module names in .gnu_debuglink, if its checksum fits; or gives -1. */
int debug_link_open(const char *module_path, const char *link, uint32_t checksum,
                    char **found_path);

#endif
