#include "compile/slots.h"

#include "ir/set.h"

#include <stdint.h>
#include <stdlib.h>

/* Below this many blocks, there is no time to save. */
enum { MIN_BLOCKS = 500 };

/* A variable is used and live only in the blocks from `first` to `last`. */
struct span {
    LLVMValueRef slot;
    size_t first, last;
};

struct search {
    struct graph graph;
    struct set touched, stored, live;
    size_t *first_store; /* by block in `stored`: the index of that node */
};

/* Returns false unless the variable is only loaded and stored, as a whole and more than once. LLVM
 * converts the others quickly as they are. */
static bool find_stores(struct search *search, LLVMValueRef variable)
{
    size_t count = 0;
    set_clear(&search->stored);
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        const struct node *node = graph_node(&search->graph, user);
        LLVMValueRef moved =
            LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : LLVMIsALoadInst(user);
        if (!node || !moved || moved == variable || LLVMGetVolatile(user) ||
            LLVMTypeOf(moved) != LLVMGetAllocatedType(variable))
            return false;
        if (moved == user)
            continue;
        size_t *first = &search->first_store[node->block->index];
        if (!set_has(&search->stored, node->block->index) || node->index < *first)
            *first = node->index;
        set_add_block(&search->stored, node->block);
        count++;
    }
    return count > 1;
}

static struct span *find_span(struct search *search, LLVMValueRef variable)
{
    set_clear(&search->touched);
    set_clear(&search->live);
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
        const struct node *node = graph_node(&search->graph, LLVMGetUser(use));
        size_t block = node->block->index;
        set_add_block(&search->touched, node->block);
        if (!set_has(&search->stored, block) || node->index < search->first_store[block])
            set_add_block(&search->live, node->block);
    }
    LIST_EACH (const struct block *, block, search->live.members) {
        LIST_EACH (struct block *, before, block->predecessors) {
            set_add_block(&search->touched, before);
            if (!set_has(&search->stored, before->index))
                set_add_block(&search->live, before);
        }
    }

    struct span *span = allocate(1, sizeof *span);
    *span = (struct span){variable, SIZE_MAX, 0};
    LIST_EACH (const struct block *, block, search->touched.members) {
        span->first = block->index < span->first ? block->index : span->first;
        span->last = block->index > span->last ? block->index : span->last;
    }
    return span;
}

/* Clang declares variables in the order of the source, so one pass finds nearly all that fit. */
static void place(struct list *slots, struct span *span)
{
    LIST_EACH (struct span *, slot, *slots) {
        if (slot->last < span->first && LLVMTypeOf(slot->slot) == LLVMTypeOf(span->slot) &&
            LLVMGetAllocatedType(slot->slot) == LLVMGetAllocatedType(span->slot)) {
            LLVMReplaceAllUsesWith(span->slot, slot->slot);
            slot->last = span->last;
            free(span);
            return;
        }
    }
    list_push(slots, span);
}

void slots_share(LLVMValueRef function)
{
    if (LLVMCountBasicBlocks(function) < MIN_BLOCKS)
        return;
    struct search search;
    graph_build(&search.graph, function);
    search.touched = set_new(&search.graph);
    search.stored = set_new(&search.graph);
    search.live = set_new(&search.graph);
    search.first_store = allocate(search.graph.blocks.count, sizeof *search.first_store);

    struct list slots = {0};
    const struct block *entry = search.graph.blocks.items[0];
    LIST_EACH (const struct node *, node, entry->nodes)
        if (LLVMIsAAllocaInst(node->value) && find_stores(&search, node->value))
            place(&slots, find_span(&search, node->value));

    list_free_with_items(&slots);
    free(search.first_store);
    set_free(&search.live);
    set_free(&search.stored);
    set_free(&search.touched);
    graph_free(&search.graph);
}
