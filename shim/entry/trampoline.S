/* dlsym(handle, name): jumps to lookup_route(handle, name), with the arguments and the return
 * address as they came. */
#include "entry/lookup.h"

#ifdef DLSYM_VERSION
#ifdef __CET__
#include <cet.h>
#else
#define _CET_ENDBR
#endif

    .text
    .globl dlsym
    .type dlsym, %function
    .hidden lookup_route
    .p2align 4

#if defined __x86_64__
dlsym:
    .cfi_startproc
    _CET_ENDBR
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    call lookup_route
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    jmp *%rax
    .cfi_endproc

#elif defined __i386__
dlsym:
    .cfi_startproc
    _CET_ENDBR
    sub $12, %esp
    .cfi_adjust_cfa_offset 12
    mov 16(%esp), %eax
    mov %eax, (%esp)
    mov 20(%esp), %eax
    mov %eax, 4(%esp)
    call lookup_route
    add $12, %esp
    .cfi_adjust_cfa_offset -12
    jmp *%eax
    .cfi_endproc

#elif defined __aarch64__
dlsym:
    .cfi_startproc
    hint 34 /* bti c */
    hint 25 /* paciasp */
    .cfi_window_save
    stp x0, x1, [sp, #-32]!
    .cfi_adjust_cfa_offset 32
    str x30, [sp, #16]
    .cfi_rel_offset x30, 16
    bl lookup_route
    mov x16, x0
    ldr x30, [sp, #16]
    .cfi_restore x30
    ldp x0, x1, [sp], #32
    .cfi_adjust_cfa_offset -32
    hint 29 /* autiasp */
    .cfi_window_save
    br x16
    .cfi_endproc

#elif defined __arm__
    .arm
dlsym:
    push {r0, r1, r2, lr}
    bl lookup_route
    mov ip, r0
    pop {r0, r1, r2, lr}
    bx ip
#endif

    .size dlsym, . - dlsym
#endif

/* The linker marks the library for branch protection only if every object is marked. The code
 * above begins with a landing pad, and signs the return address that it keeps on the stack. */
#ifdef __aarch64__
    .section .note.gnu.property, "a"
    .p2align 3
    .word 4, 16, 5          /* the sizes of the name and the rest; NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .word 0xc0000000, 4, 3, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND, its size, BTI | PAC; padding */
#endif

    .section .note.GNU-stack, "", %progbits
