/* A loop waits if it can make an idle trip: one that polls shared memory to decide whether to go
 * on, and changes nothing that the decision rests on. The next trip is then the same, and so is
 * every one after it, until someone else stores.
 *
 * For each loop: slice back from its exits, mark the blocks that advance anything in the slice, and
 * look for a way round that passes a poll and none of those blocks.
 */
#include "spin.h"

#include "memory.h"

#include <stdlib.h>

/* A set of nodes or blocks that is emptied in constant time, since every loop needs fresh ones. */
struct set {
    size_t *stamps; /* by index */
    size_t now;
    struct list members;
};

struct loop {
    const struct graph *graph;
    struct block *header;
    struct set body;
    struct set slice;     /* the nodes that decide whether it ends */
    struct set advancing; /* the blocks that change what the slice works from */
    bool assigns;         /* it sets a variable of the slice to something fixed */

    struct set from_header, to_header; /* blocks joined to it by a way that does not advance */
    struct set phis, inputs;           /* scratch */
};

static void set_clear(struct set *set)
{
    set->now++;
    set->members.count = 0;
}

static bool set_has(const struct set *set, size_t index)
{
    return set->stamps[index] == set->now;
}

static void set_add(struct set *set, size_t index, void *member)
{
    if (!set_has(set, index)) {
        set->stamps[index] = set->now;
        list_push(&set->members, member);
    }
}

static void add_block(struct set *set, struct block *block)
{
    set_add(set, block->index, block);
}

static bool in_loop(const struct loop *loop, const struct block *block)
{
    return block && set_has(&loop->body, block->index);
}

/* Adds the value if the loop computes it. */
static void add_value(const struct loop *loop, struct set *set, LLVMValueRef value)
{
    struct node *node = graph_node(loop->graph, value);
    if (node && in_loop(loop, node->block))
        set_add(set, node->index, node);
}

static void add_operands(const struct loop *loop, struct set *set, const struct node *node)
{
    for (int i = 0; i < LLVMGetNumOperands(node->value); i++)
        add_value(loop, set, LLVMGetOperand(node->value, i));
}

/* Returns a block that jumps back to `header`, or NULL if that heads no loop. */
static const struct block *find_body(struct loop *loop, struct block *header)
{
    const struct block *latch = NULL;
    loop->header = header;
    set_clear(&loop->body);
    add_block(&loop->body, header);
    LIST_EACH (const struct block *, block, loop->body.members) {
        LIST_EACH (struct block *, before, block->predecessors) {
            if (before->index < header->index)
                continue;
            add_block(&loop->body, before);
            if (!latch)
                latch = before;
        }
    }
    return latch;
}

static void slice_branch(struct loop *loop, const struct block *block)
{
    if (in_loop(loop, block))
        add_value(loop, &loop->slice, block_branch(block)->value);
}

static void find_slice(struct loop *loop)
{
    set_clear(&loop->slice);
    LIST_EACH (const struct block *, block, loop->body.members)
        LIST_EACH (const struct block *, next, block->successors)
            if (!in_loop(loop, next) && next != loop->graph->exit)
                slice_branch(loop, block);

    LIST_EACH (const struct node *, node, loop->slice.members) {
        add_operands(loop, &loop->slice, node);
        if (LLVMIsAPHINode(node->value))
            for (unsigned i = 0; i < LLVMCountIncoming(node->value); i++)
                slice_branch(loop, graph_incoming(loop->graph, node, i));
        if (LLVMIsATerminatorInst(node->value))
            LIST_EACH (const struct block *, controller, node->block->controllers)
                slice_branch(loop, controller);
    }
}

/* Whether a node holds a variable's value from the trip before. */
static bool is_carried(const struct loop *loop, const struct node *node)
{
    return node->block == loop->header && LLVMIsAPHINode(node->value);
}

enum input { INPUT_CARRIED = 1, INPUT_MEMORY = 2 };

/* Whether the loop computes `value` from one of these kinds of input. */
static bool comes_from(struct loop *loop, LLVMValueRef value, unsigned inputs)
{
    set_clear(&loop->inputs);
    add_value(loop, &loop->inputs, value);
    LIST_EACH (const struct node *, node, loop->inputs.members) {
        if (((inputs & INPUT_CARRIED) && is_carried(loop, node)) ||
            ((inputs & INPUT_MEMORY) && memory_read(node)))
            return true;
        add_operands(loop, &loop->inputs, node);
    }
    return false;
}

/* Whether the loop stores there a value that it has not just read. */
static bool resets(struct loop *loop, LLVMValueRef address)
{
    LIST_EACH (const struct block *, block, loop->body.members)
        LIST_EACH (const struct node *, node, block->nodes)
            if (LLVMIsAStoreInst(node->value) && !memory_is_shared(memory_written(node)) &&
                memory_may_overlap(memory_written(node), address) &&
                !comes_from(loop, LLVMGetOperand(node->value, 0), INPUT_MEMORY))
                return true;
    return false;
}

/* Whether a node reads shared memory, and would read the same again if left alone. A lock's
 * compare-and-swap expects a fixed value; a retry expects what it last saw, and so succeeds. */
static bool is_poll(struct loop *loop, const struct node *node)
{
    if (!memory_read(node) || !memory_is_shared(memory_read(node)))
        return false;
    if (!memory_written(node))
        return true;
    LLVMValueRef second = LLVMGetOperand(node->value, 1);
    switch (node->builtin) {
    case BUILTIN_ATOMIC_SET:
        return !comes_from(loop, second, INPUT_CARRIED | INPUT_MEMORY);
    case BUILTIN_ATOMIC_STEP:
        return LLVMIsNull(second);
    case BUILTIN_ATOMIC_CAS:
        return !comes_from(loop, second, INPUT_MEMORY);
    case BUILTIN_ATOMIC_CAS_AT:
        return resets(loop, second);
    default:
        return false;
    }
}

/* Marks where a carried variable gets a value computed from carried ones, as by i++ or p = p->next.
 * The phis on the way tell by which blocks each value comes. */
static void mark_variable_steps(struct loop *loop, const struct node *variable)
{
    set_clear(&loop->phis);
    add_value(loop, &loop->phis, variable->value);
    LIST_EACH (const struct node *, phi, loop->phis.members) {
        for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
            struct block *from = graph_incoming(loop->graph, phi, i);
            LLVMValueRef value = LLVMGetIncomingValue(phi->value, i);
            const struct node *node = graph_node(loop->graph, value);
            if (!in_loop(loop, from) || node == variable)
                continue;
            if (node && LLVMIsAPHINode(value) && !is_carried(loop, node))
                add_value(loop, &loop->phis, value);
            else if (comes_from(loop, value, INPUT_CARRIED))
                add_block(&loop->advancing, from);
            else if (!comes_from(loop, value, INPUT_MEMORY))
                loop->assigns = true;
        }
    }
}

static bool overlaps_any(LLVMValueRef address, const struct list *reads)
{
    LIST_EACH (const struct node *, read, *reads)
        if (memory_may_overlap(address, memory_read(read)))
            return true;
    return false;
}

/* Marks where the loop writes what the slice reads. */
static void mark_memory_steps(struct loop *loop, const struct list *reads)
{
    bool writes = false;
    LIST_EACH (struct block *, block, loop->body.members) {
        LIST_EACH (const struct node *, node, block->nodes) {
            LLVMValueRef address = memory_written(node);
            if (address && (set_has(&loop->slice, node->index) ? !is_poll(loop, node)
                                                               : overlaps_any(address, reads))) {
                add_block(&loop->advancing, block);
                writes = true;
            }
        }
    }
    /* At a barrier the others have had their turn, so their writes count as this work-item's. */
    if (writes)
        LIST_EACH (struct block *, block, loop->body.members)
            LIST_EACH (const struct node *, node, block->nodes)
                if (builtin_is_collective(node->builtin))
                    add_block(&loop->advancing, block);
}

static void add_idle(const struct loop *loop, struct set *set, const struct list *blocks)
{
    LIST_EACH (struct block *, block, *blocks)
        if (in_loop(loop, block) && !set_has(&loop->advancing, block->index))
            add_block(set, block);
}

static void find_idle_ways(struct loop *loop)
{
    set_clear(&loop->from_header);
    if (!set_has(&loop->advancing, loop->header->index))
        add_block(&loop->from_header, loop->header);
    LIST_EACH (const struct block *, block, loop->from_header.members)
        add_idle(loop, &loop->from_header, &block->successors);

    set_clear(&loop->to_header);
    add_idle(loop, &loop->to_header, &loop->header->predecessors);
    LIST_EACH (const struct block *, block, loop->to_header.members)
        add_idle(loop, &loop->to_header, &block->predecessors);
}

/* Whether the source says that others write what this node reads. */
static bool expects_change(const struct node *node)
{
    return builtin_is_atomic(node->builtin) ||
           (LLVMIsALoadInst(node->value) &&
            (LLVMGetVolatile(node->value) ||
             LLVMGetOrdering(node->value) != LLVMAtomicOrderingNotAtomic));
}

static const struct node *find_idle_poll(struct loop *loop, const struct list *reads)
{
    set_clear(&loop->advancing);
    loop->assigns = false;
    LIST_EACH (const struct node *, node, loop->slice.members)
        if (is_carried(loop, node))
            mark_variable_steps(loop, node);
    mark_memory_steps(loop, reads);
    find_idle_ways(loop);

    /* Searches and state machines over plain data have idle ways round that no run can take. So a
     * plain load counts only in a loop that changes nothing at all. */
    bool inert = !loop->advancing.members.count && !loop->assigns;
    const struct node *plain = NULL;
    LIST_EACH (const struct node *, read, *reads) {
        if (!set_has(&loop->from_header, read->block->index) ||
            !set_has(&loop->to_header, read->block->index) || !is_poll(loop, read))
            continue;
        if (expects_change(read))
            return read;
        if (inert && !plain)
            plain = read;
    }
    return plain;
}

static void check_loop(struct loop *loop, const struct block *latch, struct report *report)
{
    find_slice(loop);
    struct list reads = {0};
    LIST_EACH (struct node *, node, loop->slice.members)
        if (memory_read(node))
            list_push(&reads, node);

    const struct node *poll = reads.count ? find_idle_poll(loop, &reads) : NULL;
    if (poll)
        report_spin(report, block_branch(latch)->value, poll->value);
    list_free(&reads);
}

void check_spins(const struct graph *graph, struct report *report)
{
    struct loop loop = {.graph = graph};
    struct set *sets[] = {&loop.body,      &loop.slice, &loop.advancing, &loop.from_header,
                          &loop.to_header, &loop.phis,  &loop.inputs};
    for (size_t i = 0; i < COUNT(sets); i++)
        sets[i]->stamps = allocate(graph->nodes.count + graph->blocks.count, sizeof(size_t));

    /* Inner loops first: where two share a poll, the report keeps the first. */
    for (size_t i = graph->blocks.count; i-- > 0;) {
        const struct block *latch = find_body(&loop, graph->blocks.items[i]);
        if (latch) {
            report->loops++;
            check_loop(&loop, latch, report);
        }
    }

    for (size_t i = 0; i < COUNT(sets); i++) {
        free(sets[i]->stamps);
        list_free(&sets[i]->members);
    }
}
