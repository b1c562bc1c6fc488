kernel void add(global uint *to, uint k)
{
    to[get_global_id(0)] += k;
}
kernel void fold(global uint *to, global const uint *from, uint k)
{
    size_t i = get_global_id(0);
    to[i] = to[i] * 31 + from[i] + k;
}
