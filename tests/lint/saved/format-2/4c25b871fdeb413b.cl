kernel void edge(global int *v, int n, int4 step, float scale)
{
    if (get_global_id(0) >= n + step.y + SLACK)
        return;
    barrier(CLK_GLOBAL_MEM_FENCE);
    v[get_global_id(0)] *= scale;
}

kernel void tiles(global int *v, int n)
{
    for (int i = get_local_id(0); i < n; i += 8)
        barrier(CLK_GLOBAL_MEM_FENCE);
}
