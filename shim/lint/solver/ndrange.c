#include "solver/ndrange.h"

static Z3_ast number(const struct ndrange *range, uint64_t value)
{
    return term_number(range->z3, value, WORD);
}

/* An unknown with no more bits than `most` has. */
static Z3_ast up_to(const struct ndrange *range, uint64_t most)
{
    if (!most)
        return number(range, 0);
    Z3_ast narrow = term_symbol(range->z3, WORD - __builtin_clzll(most));
    Z3_ast term = term_resize(range->z3, narrow, WORD, false);
    list_push(range->assumptions, Z3_mk_bvule(range->z3, term, number(range, most)));
    return term;
}

static Z3_ast known_or_up_to(const struct ndrange *range, uint64_t value, uint64_t most)
{
    return value == UNKNOWN ? up_to(range, most) : number(range, value);
}

static void place_group(struct ndrange *range, int d)
{
    if (range->group[d])
        return;
    Z3_context z3 = range->z3;
    const struct launch *launch = range->launch;
    uint64_t groups = launch_answer(launch, BUILTIN_NUM_GROUPS, d, &(struct witness){0}, 0);
    uint64_t most = launch->global[d] == UNKNOWN ? INT32_MAX : launch->global[d];
    range->global[d] = known_or_up_to(range, launch->global[d], most);
    range->offset[d] = known_or_up_to(range, launch->offset[d], INT32_MAX);
    range->groups[d] = known_or_up_to(range, groups, most);
    range->group[d] = up_to(range, (groups == UNKNOWN ? most : groups) - 1);
    range->start[d] = Z3_mk_bvmul(z3, range->group[d], range->size[d]);
    if (launch->global[d] == UNKNOWN && launch->local[d] == UNKNOWN) {
        /* Products of two such unknowns are slow, and shape.c has what follows from them. */
        range->start[d] = up_to(range, most);
        Z3_ast zero = number(range, 0);
        list_push(range->assumptions, Z3_mk_eq(z3, Z3_mk_eq(z3, range->start[d], zero),
                                               Z3_mk_eq(z3, range->group[d], zero)));
    } else if (groups == UNKNOWN) {
        Z3_ast whole = Z3_mk_bvmul(z3, range->groups[d], range->size[d]);
        list_push(range->assumptions, Z3_mk_eq(z3, whole, range->global[d]));
    }
    for (int item = 0; item < 2; item++) {
        Z3_ast id = Z3_mk_bvadd(z3, range->start[d], range->local[item][d]);
        list_push(range->assumptions, Z3_mk_bvult(z3, id, range->global[d]));
    }
}

static Z3_ast linear_id(struct ndrange *range, bool global, int item);

/* The last sub-group of a group may be smaller. That is left out, so a solution needs a replay. */
static Z3_ast sub_group_answer(struct ndrange *range, enum builtin query, int item)
{
    if (!range->launch->sub_group_size || query == BUILTIN_NUM_SUB_GROUPS)
        return NULL;
    Z3_ast width = number(range, range->launch->sub_group_size);
    if (!builtin_is_id(query))
        return width;
    return (query == BUILTIN_SUB_GROUP_ID ? Z3_mk_bvudiv : Z3_mk_bvurem)(
        range->z3, linear_id(range, false, item), width);
}

struct ndrange ndrange_new(Z3_context z3, const struct launch *launch, struct list *assumptions)
{
    struct ndrange range = {.z3 = z3, .launch = launch, .assumptions = assumptions};
    Z3_ast are_two = Z3_mk_false(z3);
    for (int d = 0; d < DIMENSIONS; d++) {
        uint64_t most = launch->local[d] == UNKNOWN ? MAX_LOCAL_SIZE : launch->local[d];
        range.size[d] = known_or_up_to(&range, launch->local[d], most);
        for (int item = 0; item < 2; item++) {
            range.local[item][d] = up_to(&range, most - 1);
            list_push(assumptions, Z3_mk_bvult(z3, range.local[item][d], range.size[d]));
        }
        are_two = term_or(z3, are_two, term_differs(z3, range.local[0][d], range.local[1][d]));
        if (launch->global[d] != UNKNOWN)
            place_group(&range, d);
    }
    list_push(assumptions, are_two);
    if (launch->sub_group_size)
        list_push(assumptions, Z3_mk_eq(z3, sub_group_answer(&range, BUILTIN_SUB_GROUP_ID, 0),
                                        sub_group_answer(&range, BUILTIN_SUB_GROUP_ID, 1)));
    return range;
}

static Z3_ast linear_id(struct ndrange *range, bool global, int item)
{
    Z3_context z3 = range->z3;
    Z3_ast id = number(range, 0);
    for (int d = DIMENSIONS - 1; d >= 0; d--) {
        Z3_ast size =
            ndrange_answer(range, global ? BUILTIN_GLOBAL_SIZE : BUILTIN_LOCAL_SIZE, d, item);
        id = Z3_mk_bvadd(z3, Z3_mk_bvmul(z3, id, size), range->local[item][d]);
        if (global)
            id = Z3_mk_bvadd(z3, id, range->start[d]);
    }
    return id;
}

static Z3_ast local_size(const struct ndrange *range, int d)
{
    if (!launch_has_smaller_group(range->launch, d))
        return range->size[d];
    Z3_context z3 = range->z3;
    Z3_ast rest = Z3_mk_bvsub(z3, range->global[d], range->start[d]);
    return Z3_mk_ite(z3, Z3_mk_bvult(z3, rest, range->size[d]), rest, range->size[d]);
}

Z3_ast ndrange_answer(struct ndrange *range, enum builtin query, int dimension, int item)
{
    if (builtin_is_sub_group_query(query))
        return sub_group_answer(range, query, item);
    switch (query) {
    case BUILTIN_LOCAL_LINEAR_ID:
    case BUILTIN_GLOBAL_LINEAR_ID:
        return linear_id(range, query == BUILTIN_GLOBAL_LINEAR_ID, item);
    case BUILTIN_WORK_DIM:
        return range->launch->dimensions ? number(range, range->launch->dimensions) : NULL;
    case BUILTIN_LOCAL_ID:
        return range->local[item][dimension];
    case BUILTIN_LOCAL_SIZE:
        return local_size(range, dimension);
    case BUILTIN_ENQUEUED_LOCAL_SIZE:
        return range->size[dimension];
    default:
        place_group(range, dimension);
    }
    switch (query) {
    case BUILTIN_GROUP_ID:
        return range->group[dimension];
    case BUILTIN_GLOBAL_OFFSET:
        return range->offset[dimension];
    case BUILTIN_GLOBAL_SIZE:
        return range->global[dimension];
    case BUILTIN_NUM_GROUPS:
        return range->groups[dimension];
    default:
        return Z3_mk_bvadd(
            range->z3, range->offset[dimension],
            Z3_mk_bvadd(range->z3, range->start[dimension], range->local[item][dimension]));
    }
}

static uint64_t value_in(const struct ndrange *range, Z3_model model, Z3_ast term)
{
    uint64_t value = 0;
    if (term && Z3_model_eval(range->z3, model, term, true, &term))
        Z3_get_numeral_uint64(range->z3, term, &value);
    return value;
}

struct witness ndrange_witness(const struct ndrange *range, Z3_model model)
{
    struct witness witness;
    for (int d = 0; d < DIMENSIONS; d++) {
        witness.group[d] = value_in(range, model, range->group[d]);
        for (int item = 0; item < 2; item++)
            witness.local[item][d] = value_in(range, model, range->local[item][d]);
    }
    return witness;
}
