// Copies the values whose flags are not zero, in order. `count_flags` counts each share's, and the
// inclusive scan of those counts says where each share's end. A value is VALUE_WORDS VALUE_WORDs.
// INDEX is a type that holds any position.

#define TILE (GROUP * LANES)

typedef struct {
    VALUE_WORD at[VALUE_WORDS];
} value;

// A bit for each flag that is set, among the LANES from `first` on.
INLINE uint flags_at(global const uchar* flags, uint first, uint count) {
    uint bits = 0;
    if (first + LANES <= count) {
        lanes some = {LOAD(0, flags + first)};
        UNROLL for (uint lane = 0; lane < LANES; lane++) bits |= (uint)(some.at[lane] != 0) << lane;
    } else {
        for (uint at = first; at < count; at++) bits |= (uint)(flags[at] != 0) << (at - first);
    }
    return bits;
}

KERNEL count_flags(global const uchar* flags, uint2 share, global INDEX* counts) {
    local uint room[SCAN_ROOM];
    uint count = share_len(share), sum = 0, total;
    flags += share_start(share);
#if GROUP == 1
    for (uint i = 0; i < count; i++) sum += flags[i] != 0;
#else
    for (uint first = ITEM * LANES; first < count; first += TILE) sum += popcount(flags_at(flags, first, count));
#endif
    group_scan(sum, &total, room);
    if (ITEM == 0) counts[get_group_id(0)] = total;
}

KERNEL store_total(global const INDEX* ends, INDEX shares, global uint* total) {
    if (ITEM == 0) store_position(total, ends[shares - 1]);
}

// Only the first `capacity` are written, even if another queue has changed the flags since they were counted.
KERNEL copy_flagged(global const uchar* flags, uint2 share, global const INDEX* ends,
                    global const uchar* values, INDEX capacity, global uchar* selected) {
    uint count = share_len(share);
    flags += share_start(share);
    global const value* from = (global const value*)values + share_start(share);
    INDEX next = get_group_id(0) == 0 ? 0 : ends[get_group_id(0) - 1];

#if GROUP == 1
    // Each value is written, and replaced unless it is flagged. A CPU could not predict a branch.
    INDEX end = min(ends[get_group_id(0)], capacity);
    for (uint i = 0; i < count && next < end; i++) {
        ((global value*)selected)[next] = from[i];
        next += flags[i] != 0;
    }
#else
    local uint room[SCAN_ROOM];
    // The tile's chosen places, so that neighbouring work-items write neighbouring values.
    local ushort chosen[TILE];
    for (uint tile = 0; tile < count; tile += TILE) {
        uint bits = flags_at(flags, tile + ITEM * LANES, count), total;
        uint rank = group_scan(popcount(bits), &total, room);
        UNROLL for (uint lane = 0; lane < LANES; lane++)
            if (bits >> lane & 1) chosen[rank++] = ITEM * LANES + lane;
        BARRIER();
        for (uint i = ITEM; i < total; i += GROUP)
            if (next + i < capacity) ((global value*)selected)[next + i] = from[tile + chosen[i]];
        next += total;
        BARRIER();
    }
#endif
}
