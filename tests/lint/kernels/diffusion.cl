/* Error diffusion with a row per work-item. A pixel needs the row above to be two pixels ahead. */
void dither(global float *image, int width, int row, int x)
{
    global float *pixel = image + row * width + x;
    float level = *pixel > 0.5f, error = *pixel - level;
    *pixel = level;
    pixel[1] += error / 2;
    pixel[width] += error / 2;
}

kernel void diffusion(global float *image, int width, volatile local int *done)
{
    int row = get_local_id(0);
    done[row] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int x = 0; x < width; x++) {
        while (row > 0 &&                          // warning
               done[row - 1] < min(x + 2, width)) { // cause
        }
        dither(image, width, row, x);
        done[row] = x + 1;
    }
}

kernel void diffusion_fixed(global float *image, int width)
{
    int row = get_local_id(0);
    for (int step = 0; step < width + 2 * get_local_size(0); step++) {
        int x = step - 2 * row;
        if (x >= 0 && x < width)
            dither(image, width, row, x);
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
