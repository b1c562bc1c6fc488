/* Where in the program a call comes from. The cure only carries these; sites/ reads them. */
#ifndef CLAUTOFLUSH_OS_FRAME_H
#define CLAUTOFLUSH_OS_FRAME_H

/* A return address, or whatever an observer's `locate` hook has put in its place. Equal places give
 * equal pointers. NULL is an unknown place. */
typedef const void *call_site;

/* The registers of a caller's frame. While the call lasts, another thread can unwind the stack
 * from them. */
struct anchor {
    const void *return_address, *stack_pointer, *frame_pointer;
};

#define ANCHOR                                                                                     \
    ((struct anchor){__builtin_return_address(0), __builtin_dwarf_cfa(),                           \
                     *(void **)__builtin_frame_address(0)})

#endif
