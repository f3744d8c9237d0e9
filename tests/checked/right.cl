// Kernels without a mistake. Each must give the same bytes with and without its checks.

#define KERNEL(name) kernel void name(global int* out, global const int* in, int n)

typedef struct { char tag; float3 at; int counts[3]; } cell;
typedef struct __attribute__((packed)) { char a; int b; } odd;
enum shade { DARK = -1, DIM, LIT = 5 };
constant int PRIMES[][2] = {{2, 3}, {5, 7}, 11, 13};
constant float SCALE = 1.5f * 2;

int* larger(int* a, int* b) { return *a > *b ? a : b; }
cell make(int tag) { return (cell){.counts = {[1] = tag}, .tag = tag}; }
int sum(global const int* p, global const int* end) {
    int total = 0;
    while (p < end) total += *p++;
    return total;
}

KERNEL(pointers) {
    int i = get_global_id(0), a = i, b = 20, grid[3][4] = {{1}, {2, 3}};
    global const int *far = in + 5000, *none = 0;
    *larger(&a, &b) += 100;
    out += i;
    *out = a + 2 * b + far[i - 5000] + sum(in, in + i % 7) + (far - in) + ((int*)grid)[5] + !none;
    *out += i > 0 && in[i - 1] > 3 ? ((global const uchar*)in)[4 * i] : 0;
}

KERNEL(comparisons) { out[get_global_id(0)] = (in[get_global_id(0)] < 9) < in[1]; }

KERNEL(records) {
    int i = get_global_id(0);
    cell all[2] = {make(i), {1, (float3)(2), {3, 4, 5}}};
    odd misaligned = {1, i};
    union { float real; uint bits; uchar bytes[4]; } pun = {1.0f + i};
    cell* chosen = all + (i & 1);
    chosen->counts[i % 3]++;
    out[i] = chosen->counts[1] + make(3).counts[1] + all[1].at.z + misaligned.b + pun.bytes[i & 3] + sizeof(cell);
}

KERNEL(operators) {
    int i = get_global_id(0), j = i, k = n;
    uchar small = 250;
    short narrow = i * 999;
    float real = i;
    small += i, narrow >>= 2, k /= i + 1, k %= 7, j *= real / 3, real++;
    out[i] = small + narrow + k + -j + ~i + (i << 27) + (-i >> 1) + (i - 9) / 4 + (i - 9) % 4 + real-- + (1u > -1);
    out[i] += abs(i - 9) + abs_diff(i, 30) + mad24(i, 3, 1) + clamp(i, 5, 9) + PRIMES[i % 3][1] * SCALE + LIT + DARK;
}

KERNEL(vectors) {
    int i = get_global_id(0);
    int4 v = vload4(i / 4, in), w = (int4)(v.zw, 1, i) * 3 - v.wzyx;
    float4 whole, part = fract(convert_float4(v) / 4, &whole);
    w.odd = w.lo / (v.xy + 1);
    w += v > 9 ? w % 5 : -w;
    w.x = w.y = w.y + any(v == 8) + convert_int4(part * 8 + whole).z;
    uchar4 flags = convert_uchar4(v) > (uchar)9 ? (uchar)255 : (uchar)0;
    w.z += flags.y + (fmin(part.x, HUGE_VALF) > 0);
    int spill[8] = {0};
    vstore4(w, 1, spill);
    out[i] = spill[4 + i % 4] + ((int2*)spill)[3].y + ((global const int4*)in)[i / 4].y + (v && w).w + abs(w).z;
}

KERNEL(control) {
    int i = get_global_id(0), total = 0, rounds = 0;
    switch (i % 4) {
    case 0: total += 1;
        int kept = 5;
        total += kept;
    case 1: total += 2; break;
    default: total = -1;
    }
    for (int a = 0, b = n; a < b; a += 3, b--) {
        if (a % 2) continue;
        else if (a > i) break;
        total += in[a];
    }
    for (int at = in[i] / 2; at < in[i]; at++) total += in[at];
    for (int at = in[i] - 9; at < in[i] + 9; at++) total += at >= 0 && at < n ? in[at] : 1;
    total += ((union { int a; uint b; }){i}).b;
    do rounds++; while (rounds < in[i] % 5);
    out[i] = total + rounds;
    if (i % 3) return;
    out[i] += get_local_size(i % 3) + get_work_dim();
}

KERNEL(cooperation) {
    local int part[64], count;
    int own = get_local_id(0);
    if (own == 0) count = 0;
    part[own] = in[own];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&count, own & 1);
    for (int step = 1; step < get_local_size(0); step *= 2) {
        int left = own >= step ? part[own - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        part[own] += left;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[own] = part[own] + count;
}
