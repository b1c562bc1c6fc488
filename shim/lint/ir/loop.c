#include "ir/loop.h"

#include "ir/memory.h"

bool loop_has(const struct loop *loop, const struct block *block)
{
    return block && set_has(&loop->body, block->index);
}

int loop_way_out(const struct loop *loop, const struct block *block)
{
    LIST_EACH (const struct block *, next, block->successors)
        if (!loop_has(loop, next) && next != loop->graph->exit)
            return (int)next_at;
    return -1;
}

void loop_add_value(const struct loop *loop, struct set *set, LLVMValueRef value)
{
    struct node *node = graph_node(loop->graph, value);
    if (node && loop_has(loop, node->block))
        set_add_node(set, node);
}

static void add_operands(const struct loop *loop, struct set *set, const struct node *node)
{
    for (int i = 0; i < LLVMGetNumOperands(node->value); i++)
        loop_add_value(loop, set, LLVMGetOperand(node->value, i));
}

/* Returns a block that jumps back to `header`, or NULL if that heads no loop. */
static struct block *find_body(struct loop *loop, struct block *header)
{
    struct block *latch = NULL;
    loop->header = header;
    set_clear(&loop->body);
    set_add_block(&loop->body, header);
    LIST_EACH (const struct block *, block, loop->body.members) {
        LIST_EACH (struct block *, before, block->predecessors) {
            if (before->index < header->index)
                continue;
            set_add_block(&loop->body, before);
            if (!latch)
                latch = before;
        }
    }
    return latch;
}

static void slice_branch(struct loop *loop, const struct block *block)
{
    if (loop_has(loop, block))
        loop_add_value(loop, &loop->slice, block_branch(block)->value);
}

static void find_slice(struct loop *loop)
{
    set_clear(&loop->slice);
    LIST_EACH (const struct block *, block, loop->body.members)
        if (loop_way_out(loop, block) >= 0)
            slice_branch(loop, block);
    /* A branch can also keep the loop going by leading round an exit. */
    LIST_EACH (const struct block *, controller, loop->header->controllers)
        slice_branch(loop, controller);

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

bool loop_carries(const struct loop *loop, const struct node *node)
{
    return node->block == loop->header && LLVMIsAPHINode(node->value);
}

static void find_accesses(struct loop *loop)
{
    loop->reads.count = loop->writes.count = 0;
    LIST_EACH (struct node *, node, loop->slice.members)
        if (memory_read(node))
            list_push(&loop->reads, node);
    LIST_EACH (const struct block *, block, loop->body.members)
        LIST_EACH (struct node *, node, block->nodes)
            if (memory_written(node))
                list_push(&loop->writes, node);

    loop->steps[0].count = loop->steps[1].count = 0;
    LIST_EACH (struct node *, node, loop->writes)
        if (node->builtin == BUILTIN_ATOMIC_STEP && builtin_step(node->value))
            list_push(&loop->steps[builtin_step(node->value) > 0], node);
}

static void add_all_users(const struct loop *loop, struct set *set)
{
    LIST_EACH (const struct node *, node, set->members)
        for (LLVMUseRef use = LLVMGetFirstUse(node->value); use; use = LLVMGetNextUse(use))
            loop_add_value(loop, set, LLVMGetUser(use));
}

static void find_derived(struct loop *loop)
{
    set_clear(&loop->from_carried);
    set_clear(&loop->from_memory);
    LIST_EACH (const struct block *, block, loop->body.members) {
        LIST_EACH (struct node *, node, block->nodes) {
            if (loop_carries(loop, node))
                set_add_node(&loop->from_carried, node);
            if (memory_read(node))
                set_add_node(&loop->from_memory, node);
        }
    }
    add_all_users(loop, &loop->from_carried);
    add_all_users(loop, &loop->from_memory);
}

struct loop loop_new(const struct graph *graph)
{
    return (struct loop){
        .graph = graph,
        .body = set_new(graph),
        .slice = set_new(graph),
        .from_carried = set_new(graph),
        .from_memory = set_new(graph),
        .scratch = set_new(graph),
    };
}

void loop_free(struct loop *loop)
{
    set_free(&loop->body);
    set_free(&loop->slice);
    set_free(&loop->from_carried);
    set_free(&loop->from_memory);
    set_free(&loop->scratch);
    list_free(&loop->reads);
    list_free(&loop->writes);
    list_free(&loop->steps[0]);
    list_free(&loop->steps[1]);
}

bool loop_select(struct loop *loop, struct block *header)
{
    loop->latch = find_body(loop, header);
    if (!loop->latch)
        return false;
    find_slice(loop);
    find_accesses(loop);
    find_derived(loop);
    return true;
}

bool loop_derives(const struct loop *loop, LLVMValueRef value, unsigned inputs)
{
    const struct node *node = graph_node(loop->graph, value);
    return node && (((inputs & INPUT_CARRIED) && set_has(&loop->from_carried, node->index)) ||
                    ((inputs & INPUT_MEMORY) && set_has(&loop->from_memory, node->index)));
}

bool loop_derives_from(struct loop *loop, LLVMValueRef value, LLVMValueRef address)
{
    set_clear(&loop->scratch);
    loop_add_value(loop, &loop->scratch, value);
    LIST_EACH (const struct node *, node, loop->scratch.members) {
        if (memory_read(node) && memory_may_overlap(memory_read(node), address))
            return true;
        add_operands(loop, &loop->scratch, node);
    }
    return false;
}
