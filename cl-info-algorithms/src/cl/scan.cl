// The running sums of each share, which start from `earlier`, the sum of the shares before it.
// A work-item takes one vector of each tile. It reads that before it writes, so `sums` may be `x`.

// Turns the lanes into their running sums, and gives the sum of all.
INLINE number scan_lanes(lanes* items, uint is_inclusive) {
#if GROUP == 1
    // A CPU moves a whole vector's lanes in one step, and is slow to set them one by one.
    vector all = items->all, zero = 0;
#define UP_BY_ONE(v) (vector)(zero.s0, v.s012, v.s3456, v.s789abcde)
    all += UP_BY_ONE(all);
    all += (vector)(zero.s01, all.s01, all.s2345, all.s6789abcd);
    all += (vector)(zero.s0123, all.s0123, all.s456789ab);
    all += (vector)(zero.lo, all.lo);
    items->all = is_inclusive ? all : UP_BY_ONE(all);
    return all.sf;
#else
    number sum = 0;
    UNROLL for (uint i = 0; i < LANES; i++) {
        number before = sum;
        sum += items->at[i];
        items->at[i] = is_inclusive ? sum : before;
    }
    return sum;
#endif
}

KERNEL scan_shares(global const number* x, uint2 share, global const number* earlier, uint is_inclusive,
                   global number* sums) {
    local number room[SCAN_ROOM];
    uint count = share_len(share);
    x += share_start(share);
    sums += share_start(share);
    number base = get_group_id(0) == 0 ? 0 : earlier[get_group_id(0)];
    // It is kept apart from `base`, which may be so large that a tile's floats would be lost in it.
    number carry = 0;

    for (uint tile = 0; tile < count; tile += GROUP * LANES) {
        uint first = tile + ITEM * LANES;
        bool is_whole = first + LANES <= count;
        lanes items;
        if (is_whole) {
            items.all = LOAD(0, x + first);
        } else {
            UNROLL for (uint i = 0; i < LANES; i++) items.at[i] = first + i < count ? x[first + i] : 0;
        }

        number sum = scan_lanes(&items, is_inclusive), total;
        items.all += (number)(base + (carry + group_scan(sum, &total, room)));
        carry += total;

        if (is_whole) {
            STORE(items.all, 0, sums + first);
        } else {
            UNROLL for (uint i = 0; i < LANES; i++)
                if (first + i < count) sums[first + i] = items.at[i];
        }
        BARRIER();
    }
}
