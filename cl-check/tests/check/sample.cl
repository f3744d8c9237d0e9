// A little of everything that the printer writes.
typedef struct { float2 at; int weights[2]; } point;
constant sampler_t anywhere = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

int weight(global const point* p, int which) { return p->weights[which] / which; }

kernel void spread(global const point* points, global int* bins, read_only image2d_t map, local float* spare, int n) {
    size_t i = get_global_id(0);
    if (i >= n) return;
    float4 pixel = read_imagef(map, anywhere, (int2)(i, 0));
    spare[0] = sincos(pixel.x, spare + 1) + vload2(i, spare).y + printf("%d\n", n);
    for (int k = 1; bins[k] > 0; k++) atomic_add(bins + (int)pixel.y, weight(points + i, k));
}
