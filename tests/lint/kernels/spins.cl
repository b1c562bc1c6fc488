/* Loops that wait for another work-item, and their twins, which do not. They are never run. */
#define LID ((int)get_local_id(0))
#define GID ((int)get_global_id(0))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

kernel void flag(global int *data, volatile global int *shared, int n)
{
    while (!*shared) // warning, cause
        ;
}

kernel void flag_fixed(global int *data, volatile global int *shared, int n)
{
    if (LID == 0)
        *shared = 1;
    SYNC();
    data[GID] = *shared;
}

kernel void plain_flag(global int *data, volatile global int *shared, int n)
{
    while (!data[0]) // warning, cause
        ;
}

kernel void plain_flag_fixed(global int *data, volatile global int *shared, int n)
{
    int i = 0;
    while (!data[i])
        i++;
}

kernel void reread(global int *data, volatile global int *shared, int n)
{
    int seen = *shared;
    while (seen < n) // warning
        seen = *shared; // cause
}

kernel void reread_fixed(global int *data, volatile global int *shared, int n)
{
    int seen = *shared;
    while (seen < n)
        seen = shared[seen];
}

kernel void counted(global int *data, volatile global int *shared, int n)
{
    int trips = 0;
    while (!*shared) // warning, cause
        trips++;
    data[GID] = trips;
}

kernel void counted_fixed(global int *data, volatile global int *shared, int n)
{
    int trips = 0;
    while (!*shared && trips < 1000)
        trips++;
    data[GID] = trips;
}

kernel void by_break(global int *data, volatile global int *shared, int n)
{
    for (;;) { // warning
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        if (shared[GID - 1] == n) // cause
            break;
    }
}

kernel void by_break_fixed(global int *data, volatile global int *shared, int n)
{
    for (int i = GID; i > 0; i--)
        if (shared[i - 1] == n)
            break;
}

kernel void by_goto(global int *data, volatile global int *shared, int n)
{
    again:
    if (!*shared) // cause
        goto again; // warning
}

kernel void by_goto_fixed(global int *data, volatile global int *shared, int n)
{
    again:
    if (!*shared++)
        goto again;
}

int peek(volatile global int *at)
{
    return atomic_or(at, 0); // cause
}

kernel void in_helper(global int *data, volatile global int *shared, int n)
{
    while (peek(shared) != n) // warning
        ;
}

kernel void in_helper_fixed(global int *data, volatile global int *shared, int n)
{
    while (peek(shared + n) != 0)
        n--;
}

kernel void cas_lock(global int *data, volatile global int *shared, int n)
{
    while (atomic_cmpxchg(shared, 0, 1) != 0) // warning, cause
        ;
    data[0] *= n;
    atomic_xchg(shared, 0);
}

kernel void cas_lock_fixed(global int *data, volatile global int *shared, int n)
{
    int seen;
    do {
        seen = *shared;
    } while (atomic_cmpxchg(shared, seen, seen * n) != seen);
}

kernel void exchange_lock(global int *data, volatile global int *shared, int n)
{
    while (atomic_xchg(shared, 1)) // warning, cause
        ;
    data[0] += n;
    *shared = 0;
}

kernel void exchange_lock_fixed(global int *data, volatile global int *shared, int n)
{
    while ((n = atomic_xchg(shared, atomic_xchg(shared, 0) + n)) != 0)
        ;
}

kernel void lock_with_work_inside(global int *data, volatile global int *shared, int n)
{
    bool done = false;
    while (!done) { // warning
        if (atomic_cmpxchg(shared, 0, 1) == 0) { // cause
            data[0] *= n;
            done = true;
            atomic_xchg(shared, 0);
        }
    }
}

kernel void lock_with_work_inside_fixed(global int *data, volatile global int *shared, int n)
{
    int seen = *shared;
    bool done = false;
    while (!done) {
        int before = atomic_cmpxchg(shared, seen, seen * n);
        done = before == seen;
        seen = before;
    }
}

kernel void test_then_lock(global int *data, volatile global int *shared, int n)
{
    while (*shared || atomic_cmpxchg(shared, 0, GID + 1)) // warning, cause
        ;
}

kernel void test_then_lock_fixed(global int *data, volatile global int *shared, int n)
{
    union { int i; float f; } seen, sum;
    do {
        seen.i = *shared;
        sum.f = seen.f + n;
    } while (atomic_cmpxchg(shared, seen.i, sum.i) != seen.i);
}

kernel void lock_with_backoff(global int *data, volatile global int *shared, int n)
{
    for (int delay = 1; atomic_cmpxchg(shared, 0, 1); delay *= 2) // warning, cause
        for (volatile int i = 0; i < delay; i++)
            ;
}

kernel void lock_with_backoff_fixed(global int *data, volatile global int *shared, int n)
{
    for (int slot = GID % n; atomic_cmpxchg(shared + slot, 0, 1); slot = (slot + 1) % n)
        ;
}

kernel void ticket_lock(global int *data, volatile global int *shared, int n)
{
    int ticket = atomic_inc(shared);
    while (shared[1] != ticket) // warning, cause
        ;
    atomic_inc(shared + 1);
}

kernel void ticket_lock_fixed(global int *data, volatile global int *shared, int n)
{
    for (int job; (job = atomic_inc(shared)) < n;)
        data[job] = 1;
}

kernel void semaphore(global int *data, volatile global int *shared, int n)
{
    for (;;) { // warning
        int left = *shared; // cause
        if (left > 0 && atomic_cmpxchg(shared, left, left - 1) == left)
            break;
    }
}

kernel void semaphore_fixed(global int *data, volatile global int *shared, int n)
{
    for (;;) {
        int left = *shared;
        if (left <= 0 || atomic_cmpxchg(shared, left, left - 1) == left)
            break;
    }
}

kernel void across_groups(global int *data, volatile global int *shared, int n)
{
    if (LID == 0) {
        atomic_inc(shared);
        while (atomic_add(shared, 0) < get_num_groups(0)) // warning, cause
            ;
    }
    SYNC();
}

kernel void across_groups_fixed(global int *data, volatile global int *shared, int n)
{
    while (atomic_add(shared, 4) < n)
        data[GID]++;
}

kernel void with_barrier(global int *data, volatile global int *shared, int n)
{
    while (!shared[get_group_id(0) - 1]) // warning, cause
        SYNC();
}

kernel void with_barrier_fixed(global int *data, volatile global int *shared, int n)
{
    volatile local int changed;
    do {
        SYNC();
        if (LID == 0)
            changed = 0;
        SYNC();
        if (data[GID] > n) {
            data[GID]--;
            changed = 1;
        }
        SYNC();
    } while (changed);
}

kernel void all_flags(global int *data, volatile global int *shared, int n)
{
    bool ready;
    do { // warning
        ready = true;
        for (int i = 0; i < n; i++)
            if (!shared[i]) // cause
                ready = false;
    } while (!ready);
}

kernel void all_flags_fixed(global int *data, volatile global int *shared, int n)
{
    bool sorted;
    do {
        sorted = true;
        for (int i = 0; i < n; i++) {
            if (data[i] > data[i + 1]) {
                data[i]--;
                sorted = false;
            }
        }
    } while (!sorted);
}

kernel void advance_when_ready(global int *data, volatile global int *shared, int n)
{
    for (int x = 0; x < n;) { // warning
        if (LID == 0 || shared[LID - 1] >= x + 2) // cause
            x++;
        shared[LID] = x;
    }
}

kernel void advance_when_ready_fixed(global int *data, volatile global int *shared, int n)
{
    for (int x = 0; x < n;) {
        if (LID == 0 || shared[LID - 1] >= x + 2)
            x++;
        else
            x += 2;
    }
}

kernel void look_back(global int *data, volatile global int *shared, int n)
{
    int group = get_group_id(0) - 1;
    while (group >= 0) { // warning
        int state = shared[group]; // cause
        if (state == 2)
            break;
        if (state == 1)
            group--;
    }
}

kernel void look_back_fixed(global int *data, volatile global int *shared, int n)
{
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (data[middle] < GID)
            low = middle + 1;
        else if (data[middle] >= GID)
            high = middle;
    }
}

kernel void writes_elsewhere(global int *data, volatile global int *shared, int n)
{
    while (shared[0] < n) // warning, cause
        shared[1]++;
}

kernel void writes_elsewhere_fixed(global int *data, volatile global int *shared, int n)
{
    while (shared[0] < n)
        shared[0]++;
}

kernel void waits_for_maximum(global int *data, volatile global int *shared, int n)
{
    while (*shared < n) // warning, cause
        atomic_max(data, n);
}

kernel void waits_for_maximum_fixed(global int *data, volatile global int *shared, int n)
{
    while (*shared < n)
        atomic_max(shared, n);
}

kernel void state_machine(global int *data, volatile global int *shared, int n)
{
    int state = 0;
    while (state != 2) // warning
        state = shared[0] ? 2 : 1; // cause
}

kernel void state_machine_fixed(global int *data, volatile global int *shared, int n)
{
    int state = 0;
    while (state != 2) {
        if (state == 0 && data[0])
            state = 1;
        else
            state = 2;
    }
}

kernel void private_stack(global int *data, volatile global int *shared, int n)
{
    int stack[8] = {0};
    stack[n] = 1;
    while (shared[stack[GID]]) // warning, cause
        ;
}

kernel void private_stack_fixed(global int *data, volatile global int *shared, int n)
{
    int stack[8] = {0};
    while (shared[stack[n]])
        stack[n]++;
}

kernel void compiler_atomics(global int *data, volatile global int *shared, int n)
{
    while (__sync_val_compare_and_swap(data, 0, 1)) // warning, cause
        ;
}

kernel void compiler_atomics_fixed(global int *data, volatile global int *shared, int n)
{
    while (__sync_fetch_and_add(data, 1) < n)
        ;
}

kernel void step_taken_back(global int *data, volatile global int *shared, int n)
{
    while (atomic_dec(shared) <= 0) // warning, cause
        atomic_add(shared, 1);
}

kernel void step_taken_back_fixed(global int *data, volatile global int *shared, int n)
{
    while (atomic_dec(shared) > 0)
        if (data[GID]-- > 0)
            atomic_inc(shared);
}

kernel void turn_from_memory(global int *data, volatile global int *shared, int n)
{
    while (atomic_cmpxchg(shared, data[GID], -1) != data[GID]) // warning, cause
        ;
}

kernel void turn_from_memory_fixed(global int *data, volatile global int *shared, int n)
{
    do
        data[GID] = *shared;
    while (atomic_cmpxchg(shared, data[GID], GID) != data[GID]);
}

kernel void plain_done(global int *data, volatile global int *shared, int n)
{
    bool done = false;
    while (!done) // warning
        if (data[GID - 1]) // cause
            done = true;
}

kernel void plain_done_fixed(global int *data, volatile global int *shared, int n)
{
    for (int node = 0, child;; node = child) {
        child = node;
        if (data[2 * node + 1] > data[node])
            child = 2 * node + 1;
        if (child == node)
            break;
    }
}

kernel void free_slot(global int *data, volatile global int *shared, int n)
{
    for (;;) { // warning
        int owner = shared[GID]; // cause
        if (owner == -1 && atomic_cmpxchg(shared + GID, -1, n) == -1)
            break;
    }
}

kernel void free_slot_fixed(global int *data, volatile global int *shared, int n)
{
    for (int slot = GID;;) {
        int owner = shared[slot];
        if (owner != -1)
            slot++;
        else if (atomic_cmpxchg(shared + slot, -1, n) == -1)
            break;
    }
}

kernel void take_message(global int *data, volatile global int *shared, int n)
{
    while (!atomic_xchg(shared, 0)) // warning, cause
        ;
}

kernel void take_message_fixed(global int *data, volatile global int *shared, int n)
{
    while (atomic_xchg(shared, 0))
        data[GID]++;
}

kernel void repeat_flag(global int *data, volatile global int *shared, int n)
{
    for (int again = 1; again;) { // warning
        again = 0;
        for (int i = 0; i < n; i++)
            if (shared[i] > n) // cause
                again = 1;
    }
}

kernel void repeat_flag_fixed(global int *data, volatile global int *shared, int n)
{
    for (int again = 1; again;) {
        again = 0;
        for (int i = 0; i < n; i++) {
            if (shared[i] > n) {
                shared[i]--;
                again = 1;
            }
        }
    }
}

kernel void same_root(global int *data, volatile global int *shared, int n)
{
    bool done;
    do { // warning
        int root = GID;
        while (shared[root] != root)
            root = shared[root]; // cause
        done = root == n;
    } while (!done);
}

kernel void same_root_fixed(global int *data, volatile global int *shared, int n)
{
    bool done;
    int root = GID;
    do {
        while (shared[root] != root)
            root = shared[root];
        if (root > n) {
            int before = atomic_min(shared + root, n);
            done = before == root;
            root = before;
        } else {
            done = true;
        }
    } while (!done);
}
