/* Each kernel diverges when test_lint_checks.py launches it, and its corrected twin does not. */
#define LID ((int)get_local_id(0))
#define GID ((int)get_global_id(0))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

kernel void in_if(global int *data, int n)
{
    if (LID < n) { // cause
        data[LID] = 1;
        SYNC(); // warning
    }
}

kernel void in_if_fixed(global int *data, int n)
{
    if (LID < n)
        data[LID] = 1;
    SYNC();
}

kernel void in_both_arms(global int *data, int n)
{
    if (LID & 1) // cause
        SYNC(); // warning
    else
        SYNC(); // warning
}

kernel void in_both_arms_fixed(global int *data, int n)
{
    if (get_group_id(0) & 1)
        SYNC();
    else
        SYNC();
}

kernel void early_return(global int *data, int n)
{
    if (GID >= n) // cause
        return;
    data[GID] = 1;
    SYNC(); // warning
}

kernel void early_return_fixed(global int *data, int n)
{
    if (get_group_id(0) * get_local_size(0) >= n)
        return;
    if (GID < n)
        data[GID] = 1;
    SYNC();
}

kernel void after_break(global int *data, int n)
{
    for (int i = 0; i < n; i++) {
        if (i > LID) // cause
            break;
        SYNC(); // warning
    }
}

kernel void after_break_fixed(global int *data, int n)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            if (j > LID)
                break;
        SYNC();
    }
}

kernel void before_break(global int *data, int n)
{
    for (int i = 0; i < n; i++) {
        SYNC(); // warning
        if (i == LID) // cause
            break;
    }
}

kernel void before_break_fixed(global int *data, int n)
{
    bool active = true;
    for (int i = 0; i < n; i++) {
        SYNC();
        active = active && i != LID;
        if (active)
            data[GID]++;
    }
}

kernel void after_continue(global int *data, int n)
{
    int i = 0;
    while (i++ < n) {
        if (i == LID) // cause
            continue;
        SYNC(); // warning
    }
}

kernel void after_continue_fixed(global int *data, int n)
{
    int i = 0;
    while (i++ < n) {
        SYNC();
        if (i == LID)
            continue;
        data[GID]++;
    }
}

kernel void after_goto(global int *data, int n)
{
    if (LID == 0) // cause
        goto out;
    SYNC(); // warning
    out:
    data[GID] = 1;
}

kernel void after_goto_fixed(global int *data, int n)
{
    if (LID == 0)
        goto out;
    data[GID] = 1;
    out:
    SYNC();
}

kernel void in_switch(global int *data, int n)
{
    switch (LID % 3) { // cause
    case 0:
        SYNC(); // warning
        break;
    case 1:
        data[GID] = 1;
    }
}

kernel void in_switch_fixed(global int *data, int n)
{
    switch (n % 3) {
    case 2:
        SYNC();
        break;
    case 1:
        data[GID] = 1;
    }
}

kernel void in_do_while(global int *data, int n)
{
    int i = LID;
    do {
        SYNC(); // warning
    } while (++i < n); // cause
}

kernel void in_do_while_fixed(global int *data, int n)
{
    int i = 0;
    do {
        SYNC();
    } while (++i < n);
}

kernel void reduction(global int *data, int n)
{
    for (int half_size = get_local_size(0) / 2;
         LID < half_size; half_size /= 2) { // cause
        data[GID] += data[GID + half_size];
        SYNC(); // warning
    }
}

kernel void reduction_fixed(global int *data, int n)
{
    for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        if (LID < half_size)
            data[GID] += data[GID + half_size];
        SYNC();
    }
}

__attribute__((noinline)) void sync_if(bool wanted)
{
    if (wanted) // cause
        SYNC(); // warning
}

kernel void in_helper(global int *data, int n)
{
    sync_if(LID < n);
}

kernel void in_helper_fixed(global int *data, int n)
{
    sync_if(n > 0);
}

inline void sync_inline(void)
{
    SYNC(); // warning
}

kernel void in_inline_helper(global int *data, int n)
{
    if (LID) // cause
        sync_inline();
}

kernel void in_inline_helper_fixed(global int *data, int n)
{
    if (n)
        sync_inline();
}

kernel void callee(global int *data, int n)
{
    SYNC(); // warning
}

kernel void in_called_kernel(global int *data, int n)
{
    if (LID) // cause
        callee(data, n);
}

kernel void in_called_kernel_fixed(global int *data, int n)
{
    callee(data, n);
}

void locate(int *item, int *group)
{
    *item = LID;
    *group = get_group_id(0);
}

kernel void id_from_helper(global int *data, int n)
{
    int item, group;
    locate(&item, &group);
    if (item) // cause
        SYNC(); // warning
}

kernel void id_from_helper_fixed(global int *data, int n)
{
    int item, group;
    locate(&item, &group);
    if (group)
        SYNC();
}

#define SYNC_BELOW(index, limit) \
    do {                         \
        if ((index) < (limit))   \
            SYNC();              \
    } while (0)

kernel void in_macro(global int *data, int n)
{
    SYNC_BELOW(LID, n); // warning, cause
}

kernel void in_macro_fixed(global int *data, int n)
{
    SYNC_BELOW(get_group_id(0), n);
}

kernel void loaded_value(global int *data, int n)
{
    if (data[GID] > 2) // cause
        SYNC(); // warning
}

kernel void loaded_value_fixed(global int *data, int n)
{
    if (data[get_group_id(0)] > 0)
        SYNC();
}

kernel void loaded_trip_count(global int *data, int n)
{
    int trips = data[GID];
    for (int i = 0; i < trips; i++) // cause
        SYNC(); // warning
}

kernel void loaded_trip_count_fixed(global int *data, int n)
{
    local int trips;
    if (LID == 0)
        trips = data[GID];
    SYNC();
    for (int i = 0; i < trips; i++)
        SYNC();
}

kernel void atomic_ticket(global int *data, int n)
{
    while (atomic_inc(data) < n) // cause
        SYNC(); // warning
}

kernel void atomic_ticket_fixed(global int *data, int n)
{
    volatile local int ticket;
    for (;;) {
        if (LID == 0)
            ticket = atomic_inc(data);
        SYNC();
        if (ticket >= n)
            break;
        SYNC();
    }
}

kernel void flag_set_in_branch(global int *data, int n)
{
    int wanted = 0;
    if (LID == 1)
        wanted = n;
    if (wanted) // cause
        SYNC(); // warning
}

kernel void flag_set_in_branch_fixed(global int *data, int n)
{
    int wanted = 0;
    if (get_group_id(0) == 1)
        wanted = n;
    if (wanted)
        SYNC();
}

kernel void count_from_loop(global int *data, int n)
{
    int count = 0;
    while (count * count < LID)
        count++;
    if (count > 1) // cause
        SYNC(); // warning
}

kernel void count_from_loop_fixed(global int *data, int n)
{
    int count = 0;
    while (count * count < n)
        count++;
    if (count > 1)
        SYNC();
}

kernel void late_in_loop(global int *data, int n)
{
    int a = 0, b = 0;
    for (int i = 0; i < n; i++) {
        if (a) // cause
            SYNC(); // warning
        a = b;
        b = LID;
    }
}

kernel void late_in_loop_fixed(global int *data, int n)
{
    int a = 0, b = 0;
    for (int i = 0; i < n; i++) {
        if (a)
            SYNC();
        a = b;
        b = n;
    }
}

kernel void private_array(global int *data, int n)
{
    int table[8] = {0};
    table[n] = LID;
    if (table[n % 8 * n / 5]) // cause
        SYNC(); // warning
}

kernel void private_array_fixed(global int *data, int n)
{
    int table[8] = {0};
    table[n] = n;
    if (table[n % 8 * n / 5])
        SYNC();
}

kernel void private_array_in_branch(global int *data, int n)
{
    int table[8] = {0};
    if (LID == 1)
        table[n] = 1;
    if (table[5]) // cause
        SYNC(); // warning
}

kernel void private_array_in_branch_fixed(global int *data, int n)
{
    int table[8] = {0};
    if (n == 5)
        table[n] = 1;
    if (table[5])
        SYNC();
}

kernel void private_pointer_table(global int *data, int n)
{
    int a = 0, b = 0;
    int *both[2] = {&a, &b};
    *both[n & 1] = LID;
    if (b) // cause
        SYNC(); // warning
}

kernel void private_pointer_table_fixed(global int *data, int n)
{
    int a = 0, b = 0;
    int *both[2] = {&a, &b};
    *both[n & 1] = n;
    if (b)
        SYNC();
}

kernel void builtin_result(global int *data, int n)
{
    float whole;
    fract(LID / 2.0f, &whole);
    if (whole > 0) // cause
        SYNC(); // warning
}

kernel void builtin_result_fixed(global int *data, int n)
{
    float whole;
    fract(n / 2.0f, &whole);
    if (whole > 0)
        SYNC();
}

kernel void structure_field(global int *data, int n)
{
    struct { int item, limit; } s = {LID, n}, copy = s;
    if (copy.item) // cause
        SYNC(); // warning
}

kernel void structure_field_fixed(global int *data, int n)
{
    struct { int item, limit; } s = {LID, n}, copy = s;
    if (copy.limit)
        SYNC();
}

kernel void vector_lane(global int *data, int n)
{
    int2 at = (int2)(LID, get_group_id(0));
    if (at.x) // cause
        SYNC(); // warning
}

kernel void vector_lane_fixed(global int *data, int n)
{
    int2 at = (int2)(LID, get_group_id(0));
    if (at.y)
        SYNC();
}

kernel void async_copy(global int *data, int n)
{
    local int tile[8];
    if (LID == 0) { // cause
        event_t copied = async_work_group_copy(tile, data, 8, 0); // warning
        wait_group_events(1, &copied); // warning
    }
}

kernel void async_copy_fixed(global int *data, int n)
{
    local int tile[8];
    event_t copied = async_work_group_copy(tile, data, 8, 0);
    wait_group_events(1, &copied);
}

kernel void rounded_bound(global int *data, int n)
{
    int step = get_global_size(0), end = (n + step - 1) / step * step;
    for (int i = GID; i <= end; i += step) // cause
        SYNC(); // warning
}

kernel void rounded_bound_fixed(global int *data, int n)
{
    int step = get_global_size(0), end = (n + step - 1) / step * step;
    for (int i = GID; i < end; i += step)
        SYNC();
}

kernel void group_start(global int *data, int n)
{
    for (int i = GID; i + LID < n; i += get_global_size(0)) // cause
        SYNC(); // warning
}

kernel void group_start_fixed(global int *data, int n)
{
    for (int i = GID; i - LID < n; i += get_global_size(0))
        SYNC();
}

kernel void group_by_division(global int *data, int n)
{
    if ((GID + 1) / get_local_size(0)) // cause
        SYNC(); // warning
}

kernel void group_by_division_fixed(global int *data, int n)
{
    if (GID / get_local_size(0))
        SYNC();
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void required_size(global int *data, int n)
{
    for (int i = LID; i < 20; i += 8) // cause
        SYNC(); // warning
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void required_size_fixed(global int *data, int n)
{
    for (int i = LID; i < 24; i += 8)
        SYNC();
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void required_size_shift(global int *data, int n)
{
    if (GID >> 2) // cause
        SYNC(); // warning
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void required_size_shift_fixed(global int *data, int n)
{
    if (GID >> 3)
        SYNC();
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void flat_dimension(global int *data, int n)
{
    if (get_global_id(0) < n) // cause
        SYNC(); // warning
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void flat_dimension_fixed(global int *data, int n)
{
    if (get_global_id(1) < n)
        SYNC();
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void whole_tiles(global int *data, int n)
{
    if (LID * 3 + get_group_id(0) * 16 < n / 4 * 16) // cause
        SYNC(); // warning
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void whole_tiles_fixed(global int *data, int n)
{
    if (LID * 2 + get_group_id(0) * 16 < n / 4 * 16)
        SYNC();
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void masked_bound(global int *data, int n)
{
    if (((n + 3) & ~1) - 4 > GID) // cause
        SYNC(); // warning
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void masked_bound_fixed(global int *data, int n)
{
    if (((n + 7) & ~7) > GID)
        SYNC();
}

kernel void growing_stride(global int *data, int n)
{
    for (int i = LID; i < 4 * get_local_size(0); i += LID + 8) // cause
        SYNC(); // warning
}

kernel void growing_stride_fixed(global int *data, int n)
{
    for (int i = LID; i < 4 * get_local_size(0); i += get_local_size(0))
        SYNC();
}

kernel void switched_off(global int *data, int n)
{
    int enabled = 1;
    if (enabled && LID) // cause
        SYNC(); // warning
}

kernel void switched_off_fixed(global int *data, int n)
{
    int enabled = 0;
    if (enabled && LID)
        SYNC();
}

kernel void own_range(global int *data, int n)
{
    int start = data[GID] * 4;
    for (int i = start; i < min(start + 4, n); i++) // cause
        SYNC(); // warning
}

kernel void own_range_fixed(global int *data, int n)
{
    int start = data[GID] * 4;
    for (int i = start; i < start + 4; i++)
        SYNC();
}

kernel void own_pointer_range(global int *data, int n)
{
    global int *start = data + LID;
    for (global int *p = start; p < data + n; p++) // cause
        SYNC(); // warning
}

kernel void own_pointer_range_fixed(global int *data, int n)
{
    global int *start = data + LID;
    for (global int *p = start; p < start + n; p++)
        SYNC();
}

kernel void value_of_last_trip(global int *data, int n)
{
    int last = data[GID] % 3;
    for (int i = 1; i < n; i++) {
        int next = data[GID + i] % 3;
        if (next < last) // cause
            SYNC(); // warning
        last = next;
    }
}

kernel void value_of_last_trip_fixed(global int *data, int n)
{
    int last = data[GID] % 3;
    for (int i = 1; i < n; i++) {
        int next = last + n - i;
        if (next > last)
            SYNC();
        last = next;
    }
}

kernel void step_in_both_arms(global int *data, int n)
{
    for (int i = 0; i < n;) { // cause
        SYNC(); // warning
        if (LID > i) {
            i += 2;
            continue;
        }
        i++;
    }
}

kernel void step_in_both_arms_fixed(global int *data, int n)
{
    for (int i = 0; i < n;) {
        SYNC();
        if (LID > i) {
            i++;
            continue;
        }
        i++;
    }
}

kernel void vector_arithmetic(global int *data, int n)
{
    int2 at = (int2)(LID, n) * 2 + 1;
    if (at.x > 3) // cause
        SYNC(); // warning
}

kernel void vector_arithmetic_fixed(global int *data, int n)
{
    int2 at = (int2)(LID, n) * 2 + 1;
    if (at.y > 3)
        SYNC();
}
