#include "solver/formula.h"

#include "ir/counter.h"
#include "ir/memory.h"
#include "ir/promise.h"

#include <stdlib.h>

/* This keeps each question small, however long the kernel is. */
enum { MAX_TERMS = 600 };

struct memo {
    struct memo_key {
        const void *subject, *top, *target;
    } key;
    struct pair pair;
    UT_hash_handle hh;
};

static const struct pair *recall(const struct formula *formula, struct memo_key key)
{
    struct memo *memo;
    HASH_FIND(hh, formula->memos, &key, sizeof key, memo);
    return memo ? &memo->pair : NULL;
}

static struct pair remember(struct formula *formula, struct memo_key key, struct pair pair)
{
    struct memo *memo = allocate(1, sizeof *memo);
    memo->key = key;
    memo->pair = pair;
    HASH_ADD(hh, formula->memos, key, sizeof key, memo);
    return pair;
}

static struct pair both(Z3_ast term)
{
    return (struct pair){{term, term}};
}

/* A float or a vector is only ever compared with itself, so any width will do. */
static unsigned width_of(LLVMValueRef value)
{
    return is_word(value) && !is_pointer(value) ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : WORD;
}

struct formula *formula_new(Z3_context z3, const struct divergence *divergence, bool any_trips)
{
    struct formula *formula = allocate(1, sizeof *formula);
    *formula = (struct formula){
        .z3 = z3, .divergence = divergence, .any_trips = any_trips, .terms_left = MAX_TERMS};
    formula->range = ndrange_new(z3, divergence->launch, &formula->assumptions);
    return formula;
}

void formula_free(struct formula *formula)
{
    HASH_FREE(formula->memos);
    list_free(&formula->assumptions);
    list_free_with_items(&formula->trips);
    free(formula);
}

void formula_assume(struct formula *formula, Z3_ast truth)
{
    list_push(&formula->assumptions, truth);
}

struct pair formula_choice(struct formula *formula, const struct block *block)
{
    Z3_context z3 = formula->z3;
    LLVMValueRef branch = block_branch(block)->value;
    struct pair tested = formula_value(formula, block_condition(block)), choice;
    for (int item = 0; item < 2; item++) {
        choice.of[item] = term_number(z3, 0, WORD);
        for (unsigned i = 1; i < LLVMGetNumSuccessors(branch); i++) {
            Z3_ast label = formula_value(formula, branch_label(branch, i)).of[item];
            choice.of[item] = Z3_mk_ite(z3, Z3_mk_eq(z3, tested.of[item], label),
                                        term_number(z3, i, WORD), choice.of[item]);
        }
    }
    return choice;
}

struct pair formula_takes(struct formula *formula, const struct block *block,
                          const struct block *way)
{
    Z3_context z3 = formula->z3;
    if (!block_condition(block) || !way->label)
        return both(Z3_mk_true(z3));
    LLVMValueRef branch = block_branch(block)->value;
    struct pair choice = formula_choice(formula, block), taken = both(Z3_mk_false(z3));
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        for (int item = 0; item < 2 && LLVMGetSuccessor(branch, i) == way->label; item++)
            taken.of[item] = term_or(z3, taken.of[item],
                                     Z3_mk_eq(z3, choice.of[item], term_number(z3, i, WORD)));
    return taken;
}

struct pair formula_enters(struct formula *formula, const struct block *from,
                           const struct block *block)
{
    Z3_context z3 = formula->z3;
    struct pair all = both(Z3_mk_true(z3));
    LIST_EACH (const struct node *, phi, block->nodes) {
        if (!LLVMIsAPHINode(phi->value))
            break;
        const struct pair *result = recall(formula, (struct memo_key){.subject = phi->value});
        if (!result)
            continue;
        struct pair input = formula_value(formula, phi_input(phi, from));
        for (int item = 0; item < 2; item++)
            all.of[item] =
                term_and(z3, all.of[item], Z3_mk_eq(z3, result->of[item], input.of[item]));
    }
    return all;
}

/* What must hold to get from `top` to `block`, on the way to `target`. A loop that ends before
 * `target` is left out, since each work-item may have left it on another trip. */
static struct pair reaches(struct formula *formula, const struct block *block,
                           const struct block *top, const struct block *target)
{
    Z3_context z3 = formula->z3;
    struct memo_key key = {block, top, target};
    if (recall(formula, key))
        return *recall(formula, key);
    struct pair any = {{NULL}};
    LIST_EACH (const struct block *, controller, block->controllers) {
        if (controller->index < top->index || controller->index >= block->index)
            continue;
        if (--formula->terms_left < 0)
            return both(Z3_mk_true(z3));
        struct pair last =
            block_is_in(target, controller->loop)
                ? formula_takes(formula, controller, block->ways.items[controller_at])
                : both(Z3_mk_true(z3));
        struct pair before = reaches(formula, controller, top, target);
        for (int item = 0; item < 2; item++) {
            Z3_ast this = term_and(z3, before.of[item], last.of[item]);
            any.of[item] = any.of[item] ? term_or(z3, any.of[item], this) : this;
        }
    }
    return remember(formula, key, any.of[0] ? any : both(Z3_mk_true(z3)));
}

void formula_assume_at(struct formula *formula, int item, const struct block *block)
{
    const struct block *entry = formula->divergence->graph->blocks.items[0];
    formula_assume(formula, reaches(formula, block, entry, block).of[item]);
    formula_assume_promises(formula, item, block);
}

void formula_assume_promises(struct formula *formula, int item, const struct block *block)
{
    LIST_EACH (const struct node *, promise, formula->divergence->promises) {
        if (promise_holds_at(promise, block)) {
            struct pair kept = formula_value(formula, LLVMGetOperand(promise->value, 0));
            formula_assume(formula, term_is_true(formula->z3, kept.of[item]));
        }
    }
}

/* A phi where branches meet, if nothing but those branches picks its value. */
static struct pair merged(struct formula *formula, const struct node *phi)
{
    struct pair result = {{NULL}};
    const struct block *block = phi->block;
    if (block->loop == block || block_loop_left(block->dominator, block))
        return result;
    LIST_EACH (const struct block *, selector, phi->selectors)
        if (!block_is_in(block, selector->loop))
            return result;
    for (unsigned i = 0; i < LLVMCountIncoming(phi->value) && formula->terms_left >= 0; i++) {
        const struct block *from = graph_incoming(formula->divergence->graph, phi, i);
        if (!from)
            continue;
        struct pair value = formula_value(formula, LLVMGetIncomingValue(phi->value, i));
        if (!result.of[0]) {
            result = value;
            continue;
        }
        struct pair came = reaches(formula, from, block->dominator, block);
        for (int item = 0; item < 2; item++)
            result.of[item] =
                Z3_mk_ite(formula->z3, came.of[item], value.of[item], result.of[item]);
    }
    return formula->terms_left < 0 ? both(NULL) : result;
}

static struct pair trips_of(struct formula *formula, const struct block *header)
{
    LIST_EACH (const struct trips *, trips, formula->trips)
        if (trips->header == header)
            return trips->count;
    Z3_context z3 = formula->z3;
    struct trips *trips = allocate(1, sizeof *trips);
    trips->header = header;
    trips->count = both(term_resize(z3, term_symbol(z3, 32), WORD, false));
    if (formula->any_trips)
        trips->count.of[1] = term_resize(z3, term_symbol(z3, 32), WORD, false);
    list_push(&formula->trips, trips);
    return trips->count;
}

static struct pair sum_of(struct formula *formula, const struct sum *sum, unsigned width)
{
    Z3_context z3 = formula->z3;
    struct pair total = both(term_number(z3, sum->constant, WORD));
    for (unsigned i = 0; i < sum->count; i++) {
        struct pair part = formula_value(formula, sum->parts[i].value);
        Z3_ast scale = term_number(z3, sum->parts[i].scale, WORD);
        for (int item = 0; item < 2; item++) {
            Z3_ast wide = term_resize(z3, part.of[item], WORD, true);
            total.of[item] = Z3_mk_bvadd(z3, total.of[item], Z3_mk_bvmul(z3, wide, scale));
        }
    }
    for (int item = 0; item < 2; item++)
        total.of[item] = term_resize(z3, total.of[item], width, true);
    return total;
}

static struct pair counted(struct formula *formula, const struct node *phi,
                           const struct counter *counter)
{
    Z3_context z3 = formula->z3;
    unsigned width = width_of(phi->value);
    struct pair start = formula_value(formula, counter->start), result;
    struct pair step = sum_of(formula, &counter->step, width),
                trips = trips_of(formula, phi->block);
    for (int item = 0; item < 2; item++) {
        Z3_ast gone = Z3_mk_bvmul(z3, term_resize(z3, step.of[item], WORD, true), trips.of[item]);
        Z3_ast wide = Z3_mk_bvadd(z3, term_resize(z3, start.of[item], WORD, true), gone);
        result.of[item] = term_resize(z3, wide, width, true);
        if (width == 32)
            formula_assume(formula,
                           Z3_mk_eq(z3, wide, term_resize(z3, result.of[item], WORD, true)));
    }
    return result;
}

static struct pair queried(struct formula *formula, const struct node *call)
{
    struct pair result = {{NULL}};
    int dimension = builtin_dimension(call->value);
    for (int item = 0; item < 2 && dimension >= 0; item++) {
        Z3_ast answer = ndrange_answer(&formula->range, call->builtin, dimension, item);
        if (answer)
            result.of[item] = term_resize(formula->z3, answer, width_of(call->value), false);
    }
    return result;
}

static struct pair computed(struct formula *formula, LLVMValueRef value)
{
    Z3_ast operands[2][3] = {{NULL}};
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        struct pair operand = formula_value(formula, LLVMGetOperand(value, i));
        operands[0][i] = operand.of[0];
        operands[1][i] = operand.of[1];
    }
    return (struct pair){{term_operation(formula->z3, value, operands[0], width_of(value)),
                          term_operation(formula->z3, value, operands[1], width_of(value))}};
}

/* NULL terms where there is no exact rule. */
static struct pair exact(struct formula *formula, LLVMValueRef value, const struct node *node)
{
    const struct divergence *divergence = formula->divergence;
    LLVMValueRef known = launch_constant(divergence->launch, divergence->graph, value);
    if (known)
        return both(term_number(formula->z3, LLVMConstIntGetZExtValue(known), width_of(value)));
    if (--formula->terms_left < 0 || !is_word(value))
        return both(NULL);
    if (node && builtin_is_query(node->builtin))
        return queried(formula, node);
    if (node && LLVMIsAPHINode(value)) {
        struct counter counter;
        return counter_find(divergence->graph, node, &counter) ? counted(formula, node, &counter)
                                                               : merged(formula, node);
    }
    struct sum address = {.parts = {{memory_parent(value), 1}}, .count = 1};
    if (opcode_of(value) == LLVMGetElementPtr && sum_add_offset(&address, value, divergence->graph))
        return sum_of(formula, &address, WORD);
    return term_is_operation(value) ? computed(formula, value) : both(NULL);
}

static void add_input(const struct divergence *divergence, struct list *inputs, LLVMValueRef value)
{
    LIST_EACH (LLVMValueRef, earlier, *inputs)
        if (earlier == value)
            return;
    if (value && divergence_differs(divergence, value))
        list_push(inputs, value);
}

/* Whether both work-items have the same in all that a node is computed from, or NULL if that would
 * not make its results the same. For a phi, this looks through the loops that compute it. */
static Z3_ast inputs_agree(struct formula *formula, const struct node *root)
{
    const struct divergence *divergence = formula->divergence;
    const struct block *place = root->block;
    if (place && place->loop == place && LLVMIsAPHINode(root->value))
        place = place->dominator;

    Z3_ast agree = Z3_mk_true(formula->z3);
    struct list inputs = {0};
    list_push(&inputs, root->value);
    LIST_EACH (LLVMValueRef, value, inputs) {
        const struct node *node = graph_node(divergence->graph, value);
        bool is_query = builtin_is_query(node->builtin) && builtin_dimension(value) >= 0;
        bool is_input =
            node != root && node->block &&
            (is_query || (node->index < root->index && block_is_in(place, node->block->loop)));
        bool is_source = !node->block || LLVMIsAAllocaInst(value) ||
                         divergence->facts[node->index].origin == node;
        if (--formula->terms_left < 0 || (is_source && !is_input)) {
            agree = NULL;
        } else if (is_input) {
            struct pair input = formula_value(formula, value);
            agree = term_and(formula->z3, agree, Z3_mk_eq(formula->z3, input.of[0], input.of[1]));
        } else {
            for (int i = 0; i < LLVMGetNumOperands(value); i++)
                add_input(divergence, &inputs, LLVMGetOperand(value, i));
            LIST_EACH (const struct block *, selector, node->selectors)
                add_input(divergence, &inputs, block_condition(selector));
        }
        if (!agree)
            break;
    }
    list_free(&inputs);
    return agree;
}

/* If a load races only with later stores of constants, work-item 1 sees what work-item 0 saw, or
 * else one of those constants once work-item 0 has got to its store. */
static void limit_races(struct formula *formula, const struct list *races, struct pair seen)
{
    Z3_context z3 = formula->z3;
    Z3_ast possible = Z3_mk_eq(z3, seen.of[0], seen.of[1]);
    LIST_EACH (const struct race *, race, *races) {
        if (!race->constant)
            return;
        Z3_ast stored = Z3_mk_eq(z3, seen.of[1], formula_value(formula, race->constant).of[0]);
        for (size_t i = 1; i < race->path.count; i++)
            stored = term_and(
                z3, stored,
                formula_takes(formula, race->path.items[i - 1], race->path.items[i]).of[0]);
        possible = term_or(z3, possible, stored);
    }
    formula_assume(formula, possible);
}

/* Far from both ends of memory, so that no offset from it wraps round. */
static Z3_ast address_of_object(Z3_context z3)
{
    enum { LOW_BITS = 16 };
    return Z3_mk_concat(z3, term_number(z3, 1ULL << 40, WORD - LOW_BITS),
                        term_symbol(z3, LOW_BITS));
}

struct pair formula_value(struct formula *formula, LLVMValueRef value)
{
    const struct divergence *divergence = formula->divergence;
    value = promise_subject(divergence->graph, value);
    struct memo_key key = {.subject = value};
    if (recall(formula, key))
        return *recall(formula, key);
    const struct node *node = graph_node(divergence->graph, value);
    struct pair pair = exact(formula, value, node);
    if (pair.of[0])
        return remember(formula, key, pair);

    Z3_context z3 = formula->z3;
    bool is_object = is_pointer(value) && (LLVMIsAArgument(value) || LLVMIsAGlobalVariable(value));
    formula->unknowns += !is_object;
    pair = both(is_object ? address_of_object(z3) : term_symbol(z3, width_of(value)));
    if (!divergence_differs(divergence, value))
        return remember(formula, key, pair);
    pair.of[1] = term_symbol(z3, width_of(value));
    remember(formula, key, pair);

    const struct list *races = &divergence->facts[node->index].races;
    Z3_ast agree = races->count || formula->any_trips ? NULL : inputs_agree(formula, node);
    if (agree)
        formula_assume(formula, Z3_mk_implies(z3, agree, Z3_mk_eq(z3, pair.of[0], pair.of[1])));
    else if (races->count && !formula->any_trips &&
             !divergence_differs(divergence, LLVMGetOperand(value, 0)))
        limit_races(formula, races, pair);
    return pair;
}
