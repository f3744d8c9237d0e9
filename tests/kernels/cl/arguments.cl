#include <real.h>

/// Multiplies `x[i]` by <a>.
/// ```
/// this is no test
/// ```
kernel void scale(global real* x, real a) { x[get_global_id(0)] *= a; }

#define TEN(p) int p##0, int p##1, int p##2, int p##3, int p##4, int p##5, int p##6, int p##7, int p##8, int p##9
kernel void many(global int* out, TEN(a), TEN(b), TEN(c), TEN(d)) {
    out[0] = a0; out[1] = b5; out[2] = b9; out[3] = c0; out[4] = d9;
}

kernel void vectors(global float3* out, float3 three, int4 four, signed char small, ulong large) {
    out[0] = three;
    out[1] = (float3)(four.w, small, large >> 40);
}

kernel void reverse(constant uint* from, global void* to, local uint* room, global const half* unused) {
    size_t i = get_local_id(0), last = get_local_size(0) - 1;
    room[i] = from[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    ((global uint*)to)[i] = room[last - i] + (unused ? 100 : 0);
}

kernel void copy(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
    write_imagef(to, (int2)(0, 0), read_imagef(from, how, (int2)(5, 0)));
}

#ifndef TILE
#error give TILE
#endif
struct tile { int cells[TILE]; };
kernel void tiled(global int* out) {
    local struct tile tile;
    out[0] = sizeof tile.cells / sizeof(int);
}
