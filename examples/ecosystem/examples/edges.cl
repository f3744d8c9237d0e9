// The grid is rounded up to whole work-groups, so each kernel first leaves out what is beyond the picture.

// A pixel beyond the border is the nearest one inside it.
int pixel(global const uchar* plane, int2 size, int2 at) {
    at = clamp(at, (int2)(0), size - 1);
    return plane[at.y * size.x + at.x];
}

// The brightness of each pixel.
kernel void gray(int2 size, global const uchar4* colors, global uchar* out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x >= size.x || at.y >= size.y) return;
    uchar4 color = colors[at.y * size.x + at.x];
    out[at.y * size.x + at.x] = (54 * color.x + 183 * color.y + 19 * color.z) / 256;
}

// One pass of a Gaussian blur, along `step`.
kernel void blur(int2 size, int2 step, global const uchar* in, global uchar* out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x >= size.x || at.y >= size.y) return;
    int near = pixel(in, size, at - step) + pixel(in, size, at + step);
    int far = pixel(in, size, at - 2 * step) + pixel(in, size, at + 2 * step);
    out[at.y * size.x + at.x] = (6 * pixel(in, size, at) + 4 * near + far + 8) / 16;
}

// How steeply the brightness changes, by Sobel's operator.
kernel void sobel(int2 size, global const uchar* in, global uchar* out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x >= size.x || at.y >= size.y) return;
    int across = 0, down = 0;
    for (int side = -1; side <= 1; side++) {
        int weight = side == 0 ? 2 : 1;
        across += weight * (pixel(in, size, at + (int2)(1, side)) - pixel(in, size, at + (int2)(-1, side)));
        down += weight * (pixel(in, size, at + (int2)(side, 1)) - pixel(in, size, at + (int2)(side, -1)));
    }
    out[at.y * size.x + at.x] = convert_uchar_sat(hypot((float)across, (float)down));
}
