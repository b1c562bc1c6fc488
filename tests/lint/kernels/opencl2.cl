/* OpenCL C 2.0's work-group functions and atomics. opencl2.options selects the language. */
#define LID ((int)get_local_id(0))
#define GID ((int)get_global_id(0))

kernel void group_barrier(global int *data, int n)
{
    if (get_local_linear_id() < n) // cause
        work_group_barrier(CLK_LOCAL_MEM_FENCE); // warning
}

kernel void group_barrier_fixed(global int *data, int n)
{
    if (work_group_any(get_local_linear_id() < n))
        work_group_barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void group_reduce(global int *data, int n)
{
    if (GID < n) // cause
        data[GID] = work_group_reduce_add(data[GID]); // warning
}

kernel void group_reduce_fixed(global int *data, int n)
{
    int sum = work_group_reduce_add(GID < n ? data[GID] : 0);
    if (GID < n)
        data[GID] = sum;
}

kernel void group_scan(global int *data, int n)
{
    if (work_group_scan_inclusive_add(1) < n) // cause
        work_group_barrier(CLK_LOCAL_MEM_FENCE); // warning
}

kernel void group_scan_fixed(global int *data, int n)
{
    if (work_group_broadcast(data[GID], 0) < n)
        work_group_barrier(CLK_LOCAL_MEM_FENCE);
}

void put(int *table, int at, int value)
{
    table[at] = value;
}

kernel void generic_pointer(global int *data, int n)
{
    int table[8] = {0};
    put(table, n, LID);
    if (table[5]) // cause
        work_group_barrier(CLK_LOCAL_MEM_FENCE); // warning
}

kernel void generic_pointer_fixed(global int *data, int n)
{
    int table[8] = {0};
    put(table, n, n);
    put(data, GID, LID);
    if (table[5])
        work_group_barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void spin_on_load(global int *data, int n)
{
    while (!atomic_load_explicit((global atomic_int *)data, memory_order_acquire)) // warning, cause
        ;
}

kernel void spin_on_load_fixed(global int *data, int n)
{
    while (atomic_fetch_add((global atomic_int *)data, 1) < n)
        ;
}

kernel void spin_on_flag(global int *data, int n)
{
    while (atomic_flag_test_and_set((global atomic_flag *)data)) // warning, cause
        ;
}

kernel void spin_on_flag_fixed(global int *data, int n)
{
    if (!atomic_flag_test_and_set((global atomic_flag *)data))
        data[1] = n;
}

kernel void spin_on_cas(global int *data, int n)
{
    global atomic_int *word = (global atomic_int *)data;
    int expected = 0;
    while (!atomic_compare_exchange_weak(word, &expected, 1)) // warning, cause
        expected = 0;
}

kernel void spin_on_cas_fixed(global int *data, int n)
{
    global atomic_int *word = (global atomic_int *)data;
    int expected = atomic_load(word);
    while (!atomic_compare_exchange_weak(word, &expected, expected * n))
        ;
}
