/* LLVM's integer arithmetic as Z3's bit vectors. A truth value of LLVM's is a vector of one bit. */
#ifndef LINT_TERMS_H
#define LINT_TERMS_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>
#include <z3.h>

/* Of size_t and of pointers. */
enum { WORD = 64 };

Z3_ast term_number(Z3_context z3, uint64_t value, unsigned width);
/* A new unknown. */
Z3_ast term_symbol(Z3_context z3, unsigned width);
unsigned term_width(Z3_context z3, Z3_ast term);
Z3_ast term_resize(Z3_context z3, Z3_ast term, unsigned width, bool is_signed);

Z3_ast term_and(Z3_context z3, Z3_ast a, Z3_ast b);
Z3_ast term_or(Z3_context z3, Z3_ast a, Z3_ast b);
Z3_ast term_differs(Z3_context z3, Z3_ast a, Z3_ast b);
/* Z3's truth value for one of LLVM's. */
Z3_ast term_is_true(Z3_context z3, Z3_ast bit);

/* Whether term_operation() knows this instruction or constant expression. */
bool term_is_operation(LLVMValueRef value);
Z3_ast term_operation(Z3_context z3, LLVMValueRef value, const Z3_ast *operands, unsigned width);

#endif
