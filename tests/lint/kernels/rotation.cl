/* A plane rotation of two vectors. Unless `size` is a multiple of the global size, work-items make
 * different numbers of trips, and so call the barrier different numbers of times. */
kernel void rotation(global float *xy, int size)
{
    global float *x = xy, *y = xy + size;
    for (int i = get_global_id(0); i < size; i += get_global_size(0)) { // cause
        float a = x[i], b = y[i];
        barrier(CLK_GLOBAL_MEM_FENCE); // warning
        x[i] = 0.6f * a + 0.8f * b;
        y[i] = 0.6f * b - 0.8f * a;
    }
}

kernel void rotation_fixed(global float *xy, int size)
{
    global float *x = xy, *y = xy + size;
    for (int start = 0; start < size; start += get_global_size(0)) {
        int i = start + get_global_id(0);
        float a = i < size ? x[i] : 0, b = i < size ? y[i] : 0;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (i < size) {
            x[i] = 0.6f * a + 0.8f * b;
            y[i] = 0.6f * b - 0.8f * a;
        }
    }
}
