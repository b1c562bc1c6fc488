#include "ir/set.h"

#include <stdlib.h>

struct set set_new(const struct graph *graph)
{
    size_t room = graph->nodes.count + graph->blocks.count;
    return (struct set){.stamps = allocate(room, sizeof(size_t)), .now = 1};
}

void set_free(struct set *set)
{
    free(set->stamps);
    list_free(&set->members);
}

void set_clear(struct set *set)
{
    set->now++;
    set->members.count = 0;
}

bool set_has(const struct set *set, size_t index)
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

void set_add_block(struct set *set, struct block *block)
{
    set_add(set, block->index, block);
}

void set_add_node(struct set *set, struct node *node)
{
    if (node)
        set_add(set, node->index, node);
}

void set_add_leading_to(struct set *set, struct block *block)
{
    set_add_block(set, block);
    LIST_EACH (const struct block *, member, set->members)
        LIST_EACH (struct block *, before, member->predecessors)
            if (before->index < member->index)
                set_add_block(set, before);
}
