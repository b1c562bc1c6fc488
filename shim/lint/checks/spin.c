/* A loop waits if it can make an idle trip: one that polls shared memory to decide whether to go
 * on, and changes nothing that the decision rests on. The next trip is then the same, and so is
 * every one after it, until someone else stores.
 *
 * For each loop: slice back from its exits, mark the blocks that advance anything in the slice, and
 * look for a way round that passes a poll and none of those blocks.
 */
#include "checks/spin.h"

#include "checks/polling.h"
#include "ir/memory.h"

struct search {
    struct loop loop;
    struct set advancing; /* the blocks that change what the slice works from */
    struct set assigning; /* the blocks that set a variable of the slice to something fixed */
    struct set from_header, to_header; /* blocks joined to it by a way that does not advance */
    struct set reported;               /* the polls that have been reported */
    struct set phis;                   /* scratch */
};

/* Marks where a carried variable gets a value computed from carried ones, as by i++ or p = p->next.
 * The phis on the way tell by which blocks each value comes. */
static void mark_variable_steps(struct search *search, const struct node *variable)
{
    struct loop *loop = &search->loop;
    set_clear(&search->phis);
    loop_add_value(loop, &search->phis, variable->value);
    LIST_EACH (const struct node *, phi, search->phis.members) {
        for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
            struct block *from = graph_incoming(loop->graph, phi, i);
            LLVMValueRef value = LLVMGetIncomingValue(phi->value, i);
            const struct node *node = graph_node(loop->graph, value);
            if (!loop_has(loop, from) || node == variable)
                continue;
            if (node && LLVMIsAPHINode(value) && !loop_carries(loop, node))
                loop_add_value(loop, &search->phis, value);
            else if (loop_derives(loop, value, INPUT_CARRIED))
                set_add_block(&search->advancing, from);
            else if (!loop_derives(loop, value, INPUT_MEMORY))
                set_add_block(&search->assigning, from);
        }
    }
}

/* Marks where the loop writes what the slice reads. */
static void mark_memory_steps(struct search *search)
{
    struct loop *loop = &search->loop;
    bool writes = false;
    LIST_EACH (const struct node *, write, loop->writes) {
        if (changes_condition(loop, write)) {
            set_add_block(&search->advancing, write->block);
            writes = true;
        }
    }
    /* At a barrier the others have had their turn, so their writes count as this work-item's. */
    if (writes)
        LIST_EACH (struct block *, block, loop->body.members)
            LIST_EACH (const struct node *, node, block->nodes)
                if (builtin_is_collective(node->builtin))
                    set_add_block(&search->advancing, block);
}

static void add_idle(const struct search *search, struct set *set, const struct list *blocks)
{
    LIST_EACH (struct block *, block, *blocks)
        if (loop_has(&search->loop, block) && !set_has(&search->advancing, block->index))
            set_add_block(set, block);
}

static void find_idle_ways(struct search *search)
{
    struct block *header = search->loop.header;
    set_clear(&search->from_header);
    if (!set_has(&search->advancing, header->index))
        set_add_block(&search->from_header, header);
    LIST_EACH (const struct block *, block, search->from_header.members)
        add_idle(search, &search->from_header, &block->successors);

    set_clear(&search->to_header);
    add_idle(search, &search->to_header, &header->predecessors);
    LIST_EACH (const struct block *, block, search->to_header.members)
        add_idle(search, &search->to_header, &block->predecessors);
}

static bool is_idle(const struct search *search, const struct block *block)
{
    return block && set_has(&search->from_header, block->index) &&
           set_has(&search->to_header, block->index);
}

/* Whether a block ends the loop on every idle trip: it tests a flag such as `changed`, which only
 * the other trips set, or one that it clears itself. */
static bool ends_idle_trips(struct search *search, const struct block *block)
{
    const struct loop *loop = &search->loop;
    LLVMValueRef branch = block_branch(block)->value;
    int way_out = loop_way_out(loop, block);
    if (way_out < 0 || !LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
        return false;
    bool leaves_on = way_out == 0;
    LLVMValueRef flag = tested_value(LLVMGetCondition(branch), &leaves_on);
    if (!LLVMIsAPHINode(flag))
        return !leaves_on && builtin_clears(flag);

    set_clear(&search->phis);
    loop_add_value(loop, &search->phis, flag);
    LIST_EACH (const struct node *, phi, search->phis.members) {
        for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
            LLVMValueRef value = LLVMGetIncomingValue(phi->value, i);
            const struct node *node = graph_node(loop->graph, value);
            if (!is_idle(search, graph_incoming(loop->graph, phi, i)))
                continue;
            if (node && LLVMIsAPHINode(value) && loop_has(loop, node->block) &&
                !loop_carries(loop, node))
                loop_add_value(loop, &search->phis, value);
            else if (!LLVMIsAConstantInt(value) || !LLVMIsNull(value) != leaves_on)
                return false;
        }
    }
    return search->phis.members.count > 0;
}

static const struct node *find_idle_poll(struct search *search, bool plain)
{
    find_idle_ways(search);
    LIST_EACH (struct block *, block, search->from_header.members)
        if (ends_idle_trips(search, block))
            set_add_block(&search->advancing, block);
    find_idle_ways(search);

    LIST_EACH (const struct node *, read, search->loop.reads)
        if ((plain || memory_expects_change(read)) && is_idle(search, read->block) &&
            is_poll(&search->loop, read))
            return read;
    return NULL;
}

/* How many of the slice's branches, other than exits, can go another way on each trip. */
static size_t count_choices(const struct loop *loop)
{
    size_t count = 0;
    LIST_EACH (const struct node *, node, loop->slice.members)
        if (node == block_branch(node->block) && loop_way_out(loop, node->block) < 0 &&
            node->block->successors.count > 1 &&
            loop_derives(loop, node->value, INPUT_CARRIED | INPUT_MEMORY))
            count += node->block->successors.count - 1;
    return count;
}

static const struct node *find_wait(struct search *search)
{
    struct loop *loop = &search->loop;
    set_clear(&search->advancing);
    set_clear(&search->assigning);
    LIST_EACH (const struct node *, node, loop->slice.members)
        if (loop_carries(loop, node))
            mark_variable_steps(search, node);
    mark_memory_steps(search);

    /* Searches and state machines over plain data have idle ways round that no run can take, such
     * as past both `if (a < b)` and `if (a >= b)`. So a plain load counts only in a loop that never
     * advances, and that makes one choice at most if it sets a variable. */
    bool inert = !search->advancing.members.count &&
                 (!search->assigning.members.count || count_choices(loop) <= 1);
    const struct node *poll = find_idle_poll(search, false);
    if (poll || !inert)
        return poll;
    LIST_EACH (struct block *, block, search->assigning.members)
        set_add_block(&search->advancing, block);
    return find_idle_poll(search, true);
}

void check_spins(const struct graph *graph, struct report *report)
{
    struct search search = {.loop = loop_new(graph)};
    struct set *sets[] = {&search.advancing, &search.assigning, &search.from_header,
                          &search.to_header, &search.reported,  &search.phis};
    for (size_t i = 0; i < COUNT(sets); i++)
        *sets[i] = set_new(graph);

    /* Inner loops first: a poll that makes one wait is not held against those around it. */
    for (size_t i = graph->blocks.count; i-- > 0;) {
        if (!loop_select(&search.loop, graph->blocks.items[i]))
            continue;
        report->loops++;
        const struct node *poll = search.loop.reads.count ? find_wait(&search) : NULL;
        if (poll && !set_has(&search.reported, poll->index)) {
            set_add_node(&search.reported, graph_node(graph, poll->value));
            report_spin(report, search.loop.latch, poll);
        }
    }

    for (size_t i = 0; i < COUNT(sets); i++)
        set_free(sets[i]);
    loop_free(&search.loop);
}
