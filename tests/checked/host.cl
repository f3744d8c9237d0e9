kernel void put(global int* out, int at, int value) { out[at] = value; }

// It never writes `from`, though that is not const.
kernel void gather(global int* out, global int* from, global const int* indices) {
    size_t i = get_global_id(0);
    out[i] = from[indices[i]];
}

kernel void optional(global int* out, global const int4* extra, int at) {
    out[0] = extra || at ? extra[at].y : -1;
}

kernel void staged(global int* out, local char* bytes, int at) {
    ((local int4*)bytes)[at] += 5;
    out[0] = ((local int*)bytes)[1];
}

kernel void corner(global int* out) { out[get_global_id(0) * get_global_id(1)] = 1; }

kernel void large(global int* out, int at) {
    int own[1 << 16];
    own[at] = 7;
    out[get_global_id(0)] = own[out[0] & 0];
}

kernel void counted(global int* out) {
#ifdef FORGE
    out = (global int*)(size_t)FORGE;
#endif
    out[0] = COUNT;
}

kernel void forged(ulong address) { *(global int*)address = 1; }
