// Sets each element of `out` to the user's expression. X, OUT and, for a zip, Y are the elements' types,
// and INDEX is that of positions.
// A work-item takes ITEMS elements, a group's width apart. It reads them all first, so that those loads
// are in flight together although `out` may be an input.

#define POSITION(item) \
    (((INDEX)get_group_id(0) * ITEMS + (item)) * (INDEX)get_local_size(0) + (INDEX)get_local_id(0))

#ifdef Y
kernel void map(INDEX len, global OUT* out, global const X* x, global const Y* y PARAMETERS) {
    X xs[ITEMS];
    Y ys[ITEMS];
    for (uint item = 0; item < ITEMS; item++) {
        INDEX i = POSITION(item);
        if (i < len) xs[item] = x[i], ys[item] = y[i];
    }
    for (uint item = 0; item < ITEMS; item++) {
        INDEX i = POSITION(item);
        if (i < len) out[i] = evaluate(xs[item], ys[item], i ARGUMENTS);
    }
}
#else
kernel void map(INDEX len, global OUT* out, global const X* x PARAMETERS) {
    X xs[ITEMS];
    for (uint item = 0; item < ITEMS; item++) {
        INDEX i = POSITION(item);
        if (i < len) xs[item] = x[i];
    }
    for (uint item = 0; item < ITEMS; item++) {
        INDEX i = POSITION(item);
        if (i < len) out[i] = evaluate(xs[item], i ARGUMENTS);
    }
}
#endif
