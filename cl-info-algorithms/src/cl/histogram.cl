// Adds each share's elements to `counts`. With LOCAL_BINS, there are at most that many bins, and a group
// first counts in local memory. `range` is four numbers that the host has worked out.

#ifdef HAS_FLOATS
// An edge is the same on every device only if its product and its sum are each rounded.
#pragma OPENCL FP_CONTRACT OFF

// `range` has the lowest and the highest value that count, a bin's width, and one over that width.
INLINE uint bin_of(number x, JOIN(WIDE, 4) range, uint whole, uint bins) {
    number low = range.s0, width = range.s2;
    if (!(x >= low && x <= range.s1)) return bins;
    // Rounding can put this guess on the wrong side of an edge.
    uint bin = min(convert_uint_sat((x - low) * range.s3), bins - 1);
    if (bin > 0 && x < low + bin * width) return bin - 1;
    return bin + 1 < bins && x >= low + (bin + 1) * width ? bin + 1 : bin;
}
#else
#ifdef PRODUCTS_FIT_LONG
// PoCL's `mul_hi` takes several times as long.
#define UPPER_WORD(a, b) (uint)((ulong)(a) * (b) >> 32)
#else
#define UPPER_WORD(a, b) mul_hi(a, b)
#endif

// `range` has the lowest value that counts, and the highest less that. The bins for each value are
// `whole` and a fraction, whose two words in `range` are enough to make every bin exact.
INLINE uint bin_of(number x, JOIN(WIDE, 4) range, uint whole, uint bins) {
    WIDE offset = (number)(x - range.s0);
    if (offset > range.s1) return bins;
    WIDE middle = offset * range.s2, carry = middle + UPPER_WORD(offset, range.s3) < middle;
    return offset * whole + UPPER_WORD(offset, range.s2) + carry;
}
#endif

#ifndef LOCAL_BINS
#define ADD(bin) atomic_inc(&counts[bin])
#elif GROUP == 1
#define ADD(bin) own[bin]++
#else
#define ADD(bin) atomic_inc(&own[bin])
#endif

#define COUNT(element) \
    do { \
        uint bin = bin_of(element, range, whole, bins); \
        if (bin < bins) ADD(bin); \
    } while (0)

KERNEL count_bins(global const number* x, uint2 share, JOIN(WIDE, 4) range, uint whole, uint bins,
                  global uint* counts) {
    uint count = share_len(share), vectors = GROUP == 1 ? 0 : count / LANES;
    x += share_start(share);
#ifdef LOCAL_BINS
    local uint own[LOCAL_BINS];
    for (uint bin = ITEM; bin < bins; bin += GROUP) own[bin] = 0;
    BARRIER();
#endif
    for (uint i = ITEM; i < vectors; i += GROUP) {
        lanes some = {LOAD(i, x)};
        UNROLL for (uint lane = 0; lane < LANES; lane++) COUNT(some.at[lane]);
    }
    for (uint i = vectors * LANES + ITEM; i < count; i += GROUP) COUNT(x[i]);
#ifdef LOCAL_BINS
    BARRIER();
    for (uint bin = ITEM; bin < bins; bin += GROUP)
        if (own[bin] != 0) atomic_add(&counts[bin], own[bin]);
#endif
}
