/* Unlike the rest of the check, this reports only what it can show: a store whose address rests on
 * data is taken to miss the load, unless both use the very same address. */
#include "checks/race.h"

#include "checks/interval.h"
#include "ir/memory.h"

#include <llvm-c/Target.h>

struct search {
    struct divergence *divergence;
    struct solver *solver;
    const struct node *load;
    struct interval interval; /* between the load and the store being tried */
    struct set met;           /* scratch */
};

static bool is_store_to(const struct node *node, LLVMValueRef address)
{
    LLVMValueRef written = memory_written(node);
    if (!written || !(LLVMIsAStoreInst(node->value) || builtin_is_atomic(node->builtin)))
        return false;
    if (builtin_only_reads(node->value))
        return false;
    return memory_base(written) == memory_base(address) && memory_may_overlap(written, address);
}

/* Goes through a block from its node `at`, and returns false if a barrier is in the way. */
static bool scan(const struct search *search, const struct block *block, size_t at, bool forwards,
                 struct list *stores)
{
    for (; at < block->nodes.count; at += forwards ? 1 : -1) {
        struct node *node = block->nodes.items[at];
        if (builtin_waits(node->builtin))
            return false;
        if (stores && is_store_to(node, memory_read(search->load)))
            list_push(stores, node);
    }
    return true;
}

/* Fills `left` or `entered` from an access, and collects the stores on the way if asked to. */
static void walk(struct search *search, const struct node *start, bool forwards,
                 struct list *stores)
{
    struct set *passed = forwards ? &search->interval.left : &search->interval.entered;
    const struct node *first = start->block->nodes.items[0];
    set_clear(&search->met);
    set_clear(passed);
    if (scan(search, start->block, start->index - first->index, forwards, stores))
        set_add_block(passed, start->block);
    LIST_EACH (const struct block *, block, passed->members) {
        LIST_EACH (struct block *, next, *(forwards ? &block->successors : &block->predecessors)) {
            if (set_has(&search->met, next->index) || search->divergence->dead[next->index])
                continue;
            set_add_block(&search->met, next);
            if (scan(search, next, forwards ? 0 : next->nodes.count - 1, forwards, stores))
                set_add_block(passed, next);
        }
    }
}

/* Whether the two accesses use one value for their address, which no trip between them changes. */
static bool is_same_place(const struct search *search, const struct node *store)
{
    LLVMValueRef address = memory_read(search->load);
    const struct node *node = graph_node(search->divergence->graph, address);
    for (const struct block *loop = node && node->block ? node->block->loop : NULL; loop;
         loop = loop->outer)
        if (interval_goes_round(&search->interval, loop))
            return false;
    return address == memory_written(store);
}

static uint64_t bytes_of(const struct search *search, const struct node *access)
{
    LLVMModuleRef module = LLVMGetGlobalParent(search->divergence->graph->function);
    LLVMTypeRef type = LLVMTypeOf(LLVMIsAStoreInst(access->value) ? LLVMGetOperand(access->value, 0)
                                                                  : access->value);
    return LLVMTypeIsSized(type) ? LLVMStoreSizeOfType(LLVMGetModuleDataLayout(module), type) : 1;
}

/* Work-item 0 stores and work-item 1 loads. Returns false if an address rests on data. */
static bool assume_overlap(const struct search *search, struct formula *formula,
                           const struct node *store)
{
    Z3_context z3 = formula->z3;
    Z3_ast gap = Z3_mk_bvsub(z3, formula_value(formula, memory_written(store)).of[0],
                             formula_value(formula, memory_read(search->load)).of[1]);
    Z3_ast below = term_number(z3, -bytes_of(search, store), WORD);
    Z3_ast above = term_number(z3, bytes_of(search, search->load), WORD);
    formula_assume(formula, term_and(z3, Z3_mk_bvsgt(z3, gap, below), Z3_mk_bvslt(z3, gap, above)));
    return !formula->unknowns;
}

/* Nothing says how large a buffer is, so a far enough work-item or trip would hit any element.
 * Count only the work-items that the launch is known to have. */
static void assume_first_where_unknown(struct formula *formula)
{
    const struct launch *launch = formula->divergence->launch;
    Z3_ast zero = term_number(formula->z3, 0, WORD);
    for (int d = 0; d < DIMENSIONS; d++) {
        if (launch->local[d] == UNKNOWN)
            formula_assume(formula, Z3_mk_eq(formula->z3, formula->range.local[0][d], zero));
        if (launch->global[d] == UNKNOWN && formula->range.group[d])
            formula_assume(formula, Z3_mk_eq(formula->z3, formula->range.group[d], zero));
    }
}

static void assume_trips(const struct search *search, struct formula *formula, bool follows,
                         bool first_only)
{
    Z3_context z3 = formula->z3;
    const struct node *first = search->interval.first, *second = search->interval.second;
    LIST_EACH (const struct trips *, trips, formula->trips) {
        Z3_ast earlier = trips->count.of[follows], later = trips->count.of[!follows];
        bool round = interval_goes_round(&search->interval, trips->header);
        if (!block_is_in(second->block, trips->header)) {
            if (first_only)
                formula_assume(formula, Z3_mk_eq(z3, earlier, term_number(z3, 0, WORD)));
        } else if (block_is_in(first->block, trips->header)) {
            Z3_ast more = term_number(z3, round && second->index < first->index, WORD);
            formula_assume(formula, Z3_mk_eq(z3, later, Z3_mk_bvadd(z3, earlier, more)));
        } else if (!round || first_only) {
            formula_assume(formula, Z3_mk_eq(z3, later, term_number(z3, 0, WORD)));
        }
    }
}

static bool is_in_buffer(const struct search *search, const struct node *store)
{
    return !is_same_place(search, store) && !memory_is_local(memory_written(store));
}

static Z3_lbool ask_meets(const struct search *search, const struct node *store, bool follows,
                          bool along_ways)
{
    bool same = is_same_place(search, store), in_buffer = is_in_buffer(search, store);
    struct formula *formula = solver_begin(search->solver, search->divergence, true);
    if (!formula)
        return same || along_ways ? Z3_L_UNDEF : Z3_L_FALSE;
    if (!same && !assume_overlap(search, formula, store)) {
        formula_free(formula);
        return Z3_L_FALSE;
    }
    formula_assume_at(formula, 0, store->block);
    formula_assume_at(formula, 1, search->load->block);
    if (in_buffer)
        assume_first_where_unknown(formula);
    assume_trips(search, formula, follows, in_buffer);
    if (along_ways)
        interval_assume_crossed(&search->interval, formula, !follows);
    return solver_answer(search->solver, formula, NULL);
}

/* Whether one work-item can make this store where another loads. The conditions between the two
 * make the question far larger, so they are added only to clear a store that would be reported. */
static bool can_meet(struct search *search, const struct node *store, bool follows)
{
    search->interval.first = follows ? search->load : store;
    search->interval.second = follows ? store : search->load;
    Z3_lbool answer = ask_meets(search, store, follows, false);
    if (answer != Z3_L_TRUE)
        return answer == Z3_L_UNDEF && !is_in_buffer(search, store);
    return ask_meets(search, store, follows, true) != Z3_L_FALSE;
}

/* Whether every work-item makes this same store before its own load, so that none can miss it. */
static bool is_made_by_all(const struct search *search, const struct node *store)
{
    return block_dominates(store->block, search->load->block) &&
           store->index < search->load->index && LLVMIsAStoreInst(store->value) &&
           !divergence_differs(search->divergence, store->value);
}

/* The start that all ways from the load to a later store have in common. */
static void find_path(const struct search *search, struct race *race)
{
    for (struct block *block = search->load->block, *only = NULL; block; block = only) {
        list_push(&race->path, block);
        unsigned ways = 0;
        LIST_EACH (struct block *, next, block->successors) {
            if (set_has(&search->interval.entered, next->index)) {
                only = next;
                ways++;
            }
        }
        bool has_store = block == race->store->block && race->store->index > search->load->index;
        if (ways != 1 || has_store || (race->path.count > 1 && block->loop == block))
            only = NULL;
    }
}

/* Of several racing stores, one in the load's own loop is the one that a reader expects to see. */
static void put_own_loop_first(const struct node *load, struct list *stores)
{
    size_t inside = 0;
    LIST_EACH (struct node *, store, *stores) {
        if (block_is_in(store->block, load->block->loop)) {
            stores->items[store_at] = stores->items[inside];
            stores->items[inside++] = store;
        }
    }
}

/* Returns false once the load is known to give any value at all. */
static bool try_stores(struct search *search, bool follows)
{
    struct list stores = {0};
    bool limited = true;
    walk(search, search->load, follows, &stores);
    put_own_loop_first(search->load, &stores);
    LIST_EACH (const struct node *, store, stores) {
        if (!limited || (!follows && is_made_by_all(search, store)))
            continue;
        walk(search, store, !follows, NULL);
        if (!can_meet(search, store, follows))
            continue;
        struct race *race = allocate(1, sizeof *race);
        race->store = store;
        LLVMValueRef stored = LLVMGetOperand(store->value, 0);
        limited = follows && LLVMIsAStoreInst(store->value) && LLVMIsAConstantInt(stored) &&
                  LLVMTypeOf(stored) == LLVMTypeOf(search->load->value);
        if (limited) {
            race->constant = stored;
            find_path(search, race);
        }
        divergence_add_race(search->divergence, search->load, race);
    }
    list_free(&stores);
    return limited;
}

static bool has_several_groups(const struct launch *launch)
{
    for (int d = 0; d < DIMENSIONS; d++)
        if (launch->global[d] != UNKNOWN && launch->global[d] > launch->local[d])
            return true;
    return false;
}

/* Whether an address is a fixed place in a buffer, and so the same for every group. */
static bool is_fixed_place(LLVMValueRef address)
{
    for (LLVMValueRef parent; (parent = memory_parent(address)); address = parent)
        for (int i = 1; i < LLVMGetNumOperands(address); i++)
            if (!LLVMIsConstant(LLVMGetOperand(address, i)))
                return false;
    return (LLVMIsAArgument(address) || LLVMIsAGlobalVariable(address)) &&
           !memory_is_local(address);
}

/* No barrier holds back another group. */
static void try_other_groups(const struct search *search)
{
    struct divergence *divergence = search->divergence;
    LLVMValueRef address = memory_read(search->load);
    if (!has_several_groups(divergence->launch) || !is_fixed_place(address))
        return;
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        const struct node *user = graph_node(divergence->graph, LLVMGetUser(use));
        if (user && memory_written(user) == address && is_store_to(user, address) &&
            !divergence->dead[user->block->index]) {
            struct race *race = allocate(1, sizeof *race);
            *race = (struct race){.store = user, .across_groups = true};
            divergence_add_race(divergence, search->load, race);
            return;
        }
    }
}

void races_find(struct divergence *divergence, const struct slice *slice, struct solver *solver)
{
    const struct graph *graph = divergence->graph;
    struct search search = {
        .divergence = divergence,
        .solver = solver,
        .interval = {.left = set_new(graph), .entered = set_new(graph)},
        .met = set_new(graph),
    };
    LIST_EACH (const struct node *, node, graph->nodes) {
        if (!set_has(&slice->nodes, node->index) || !memory_is_load(node) ||
            !memory_is_shared(memory_read(node)) || divergence_differs(divergence, node->value) ||
            divergence->dead[node->block->index])
            continue;
        search.load = node;
        if (try_stores(&search, false) && try_stores(&search, true))
            try_other_groups(&search);
    }
    set_free(&search.interval.left);
    set_free(&search.interval.entered);
    set_free(&search.met);
}
