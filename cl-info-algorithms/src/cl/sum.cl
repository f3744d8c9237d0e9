// The sum of each share. The order of the additions is fixed, so floats give the same bits each time.
// With PRODUCTS, it is the sum of x[i] * y[i]. WIDE is a type whose product cannot overflow an `int`.

#ifdef PRODUCTS
#define TERMS(i) (LOAD(i, x) * LOAD(i, y))
#define TERM(i) ((WIDE)x[i] * y[i])
#else
#define TERMS(i) LOAD(i, x)
#define TERM(i) x[i]
#endif

KERNEL sum_shares(global const number* x, global const number* y, uint2 share, global number* totals) {
    local number room[SCAN_ROOM];
    uint count = share_len(share), vectors = count / LANES;
    x += share_start(share);
    y += share_start(share);

    // Four sums keep four loads in flight.
    vector a = 0, b = 0, c = 0, d = 0;
    uint i = ITEM;
    for (; i + 3 * GROUP < vectors; i += 4 * GROUP) {
        a += TERMS(i);
        b += TERMS(i + GROUP);
        c += TERMS(i + 2 * GROUP);
        d += TERMS(i + 3 * GROUP);
    }
    for (; i < vectors; i += GROUP) a += TERMS(i);

    lanes sums = {(a + b) + (c + d)};
    number sum = 0, total;
    UNROLL for (uint lane = 0; lane < LANES; lane++) sum += sums.at[lane];
    for (i = vectors * LANES + ITEM; i < count; i += GROUP) sum += TERM(i);

    group_scan(sum, &total, room);
    if (ITEM == 0) totals[get_group_id(0)] = total;
}
