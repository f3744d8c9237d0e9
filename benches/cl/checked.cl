// Common kinds of kernel, to time with and without their checks.

kernel void saxpy(float a, global const float* x, global float* y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}

kernel void stencil(global const float* from, global float* to, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), at = y * width + x;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    to[at] = 0.25f * (from[at - 1] + from[at + 1] + from[at - width] + from[at + width]);
}

kernel void nbody(global const float4* bodies, global float4* pulls, int count) {
    int own = get_global_id(0);
    float3 at = bodies[own].xyz, pull = 0;
    for (int other = 0; other < count; other++) {
        float4 body = bodies[other];
        float3 towards = body.xyz - at;
        float inverse = rsqrt(dot(towards, towards) + 0.01f);
        pull += towards * (body.w * inverse * inverse * inverse);
    }
    pulls[own] = (float4)(pull, 0);
}

kernel void naive(global const float* a, global const float* b, global float* c, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

#define TILE 16

kernel void tiled(global const float* a, global const float* b, global float* c, int n) {
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

// Each work-item keeps 4 by 4 sums in registers.
kernel void blocked(global const float* a, global const float* b, global float* c, int n) {
    local float left[4 * TILE][TILE], right[TILE][4 * TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_group_id(0) * 4 * TILE + x, row = get_group_id(1) * 4 * TILE + y;
    float sums[4][4] = {{0}};
    for (int start = 0; start < n; start += TILE) {
        for (int i = 0; i < 4; i++) {
            left[y + i * TILE][x] = a[(row + i * TILE) * n + start + x];
            right[y][x + i * TILE] = b[(start + y) * n + column + i * TILE];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sums[i][j] += left[y + i * TILE][k] * right[k][x + j * TILE];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(row + i * TILE) * n + column + j * TILE] = sums[i][j];
}

kernel void histogram(global const int* values, global uint* bins) {
    atomic_inc(&bins[values[get_global_id(0)]]);
}

// A matrix in compressed rows, times a vector.
kernel void sparse(global const int* starts, global const int* columns, global const float* values,
                   global const float* x, global float* y) {
    int row = get_global_id(0), end = starts[row + 1];
    float sum = 0;
    for (int at = starts[row]; at < end; at++) sum += values[at] * x[columns[at]];
    y[row] = sum;
}
