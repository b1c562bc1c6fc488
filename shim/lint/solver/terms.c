#include "solver/terms.h"

#include "ir/memory.h"

typedef Z3_ast (*binary)(Z3_context, Z3_ast, Z3_ast);

static const binary arithmetic[] = {
    [LLVMAdd] = Z3_mk_bvadd,   [LLVMSub] = Z3_mk_bvsub,   [LLVMMul] = Z3_mk_bvmul,
    [LLVMUDiv] = Z3_mk_bvudiv, [LLVMSDiv] = Z3_mk_bvsdiv, [LLVMURem] = Z3_mk_bvurem,
    [LLVMSRem] = Z3_mk_bvsrem, [LLVMShl] = Z3_mk_bvshl,   [LLVMLShr] = Z3_mk_bvlshr,
    [LLVMAShr] = Z3_mk_bvashr, [LLVMAnd] = Z3_mk_bvand,   [LLVMOr] = Z3_mk_bvor,
    [LLVMXor] = Z3_mk_bvxor,
};

static const binary comparisons[] = {
    [LLVMIntEQ] = Z3_mk_eq,     [LLVMIntNE] = term_differs, [LLVMIntUGT] = Z3_mk_bvugt,
    [LLVMIntUGE] = Z3_mk_bvuge, [LLVMIntULT] = Z3_mk_bvult, [LLVMIntULE] = Z3_mk_bvule,
    [LLVMIntSGT] = Z3_mk_bvsgt, [LLVMIntSGE] = Z3_mk_bvsge, [LLVMIntSLT] = Z3_mk_bvslt,
    [LLVMIntSLE] = Z3_mk_bvsle,
};

Z3_ast term_number(Z3_context z3, uint64_t value, unsigned width)
{
    return Z3_mk_unsigned_int64(z3, value, Z3_mk_bv_sort(z3, width));
}

Z3_ast term_symbol(Z3_context z3, unsigned width)
{
    return Z3_mk_fresh_const(z3, "v", Z3_mk_bv_sort(z3, width));
}

unsigned term_width(Z3_context z3, Z3_ast term)
{
    return Z3_get_bv_sort_size(z3, Z3_get_sort(z3, term));
}

Z3_ast term_resize(Z3_context z3, Z3_ast term, unsigned width, bool is_signed)
{
    unsigned before = term_width(z3, term);
    if (width <= before)
        return width == before ? term : Z3_mk_extract(z3, width - 1, 0, term);
    return (is_signed ? Z3_mk_sign_ext : Z3_mk_zero_ext)(z3, width - before, term);
}

Z3_ast term_and(Z3_context z3, Z3_ast a, Z3_ast b)
{
    return Z3_mk_and(z3, 2, (Z3_ast[]){a, b});
}

Z3_ast term_or(Z3_context z3, Z3_ast a, Z3_ast b)
{
    return Z3_mk_or(z3, 2, (Z3_ast[]){a, b});
}

Z3_ast term_differs(Z3_context z3, Z3_ast a, Z3_ast b)
{
    return Z3_mk_not(z3, Z3_mk_eq(z3, a, b));
}

Z3_ast term_is_true(Z3_context z3, Z3_ast bit)
{
    return Z3_mk_eq(z3, bit, term_number(z3, 1, 1));
}

bool term_is_operation(LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    if (!is_word(value))
        return false;
    if (opcode == LLVMICmp)
        return LLVMIsAICmpInst(value) && is_word(LLVMGetOperand(value, 0));
    return opcode == LLVMSelect || is_word_cast(value) ||
           (opcode < COUNT(arithmetic) && arithmetic[opcode]);
}

Z3_ast term_operation(Z3_context z3, LLVMValueRef value, const Z3_ast *operands, unsigned width)
{
    LLVMOpcode opcode = opcode_of(value);
    if (is_word_cast(value))
        return term_resize(z3, operands[0], width, opcode == LLVMSExt);
    if (opcode == LLVMSelect)
        return Z3_mk_ite(z3, term_is_true(z3, operands[0]), operands[1], operands[2]);
    if (opcode != LLVMICmp)
        return arithmetic[opcode](z3, operands[0], operands[1]);
    Z3_ast holds = comparisons[LLVMGetICmpPredicate(value)](z3, operands[0], operands[1]);
    return Z3_mk_ite(z3, holds, term_number(z3, 1, 1), term_number(z3, 0, 1));
}
