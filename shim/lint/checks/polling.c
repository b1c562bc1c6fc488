#include "checks/polling.h"

#include "ir/memory.h"

/* Whether the loop stores there a value that it has not just read. */
static bool resets(const struct loop *loop, LLVMValueRef address)
{
    LIST_EACH (const struct node *, node, loop->writes)
        if (LLVMIsAStoreInst(node->value) && !memory_is_shared(memory_written(node)) &&
            memory_may_overlap(memory_written(node), address) &&
            !loop_derives(loop, LLVMGetOperand(node->value, 0), INPUT_MEMORY))
            return true;
    return false;
}

static bool runs_on_every_trip(const struct loop *loop, const struct node *node)
{
    LIST_EACH (const struct block *, controller, node->block->controllers)
        if (loop_has(loop, controller) && loop_way_out(loop, controller) < 0)
            return false;
    return true;
}

/* Whether another atomic takes this step back, as in a semaphore that failed to get a place. */
static bool is_undone(const struct loop *loop, const struct node *step)
{
    long long amount = step->builtin == BUILTIN_ATOMIC_STEP ? builtin_step(step->value) : 0;
    if (!amount || !runs_on_every_trip(loop, step))
        return false;
    LIST_EACH (const struct node *, other, loop->steps[amount < 0])
        if (builtin_step(other->value) == -amount &&
            memory_written(other) == memory_written(step) && runs_on_every_trip(loop, other))
            return true;
    return false;
}

/* Whether the loop compares the word with the expected value before it tries this compare-and-swap.
 * If that then fails, the next trip sees something new; any waiting is done by the earlier read. */
static bool looks_first(const struct loop *loop, const struct node *swap)
{
    LIST_EACH (const struct node *, read, loop->reads) {
        if (read->index >= swap->index || read->builtin == BUILTIN_ATOMIC_CAS ||
            memory_read(read) != memory_read(swap))
            continue;
        for (LLVMUseRef use = LLVMGetFirstUse(read->value); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef test = LLVMIsAICmpInst(LLVMGetUser(use));
            if (test && LLVMGetOperand(test, 1) == LLVMGetOperand(swap->value, 1))
                return true;
        }
    }
    return false;
}

bool is_poll(struct loop *loop, const struct node *node)
{
    LLVMValueRef address = memory_read(node);
    if (!address || !memory_is_shared(address))
        return false;
    if (!memory_written(node))
        return true;
    LLVMValueRef second = LLVMGetOperand(node->value, 1);
    switch (node->builtin) {
    case BUILTIN_ATOMIC_SET:
        return !loop_derives(loop, second, INPUT_CARRIED) &&
               !loop_derives_from(loop, second, address);
    case BUILTIN_ATOMIC_STEP:
        return LLVMIsNull(second) || is_undone(loop, node);
    /* A lock expects a fixed value; a retry expects what it last saw, and so succeeds. */
    case BUILTIN_ATOMIC_CAS:
        return !loop_derives_from(loop, second, address) && !looks_first(loop, node);
    case BUILTIN_ATOMIC_CAS_AT:
        return resets(loop, second);
    default:
        return false;
    }
}

bool changes_condition(struct loop *loop, const struct node *write)
{
    if (set_has(&loop->slice, write->index))
        return !is_poll(loop, write);
    LIST_EACH (const struct node *, read, loop->reads)
        if (memory_may_overlap(memory_written(write), memory_read(read)))
            return !is_undone(loop, write);
    return false;
}
