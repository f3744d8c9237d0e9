// For NVIDIA: a group sorts its share, which is one tile, in local memory by a whole digit at once.
// A warp takes ITEMS rows of 32 keys, and has a counter for each digit. GROUP is at least DIGITS.

#define TILE (GROUP * ITEMS)

// The lanes that have the same digit as this one.
INLINE uint peers_of(uint digit) {
    uint peers = ~0u;
    UNROLL for (uint bit = 1; bit < DIGITS; bit *= 2) {
        uint alike;
        __asm__ volatile("{ .reg .pred is_set;\n"
                         "setp.ne.u32 is_set, %1, 0;\n"
                         "vote.sync.ballot.b32 %0, is_set, -1;\n"
                         "@!is_set not.b32 %0, %0; }"
                         : "=r"(alike) : "r"(digit & bit));
        peers &= alike;
    }
    return peers;
}

typedef struct {
    union {
        number keys[TILE];
#ifdef VALUE_WORDS
        VALUE_WORD words[TILE];
#endif
    };
    // First how many keys of each digit a warp has, and then the place of its next one in the tile.
    uint counters[WARPS][DIGITS];
    // What turns a place in the tile into a position in the output.
    INDEX offsets[DIGITS];
    uint warp_totals[DIGITS / 32];
} workspace;

INLINE void scatter_tile(local workspace* tile, uint count, SCATTER_PARAMETERS) {
    // Each of the first work-items looks after the digit of its number.
    INDEX digit_start = ITEM < DIGITS ? starts[CELL(ITEM)] : 0;
    keys += share_start(share);
    uint first = WARP * 32 * ITEMS + LANE;
    number key[ITEMS];
    UNROLL for (uint i = 0; i < ITEMS; i++)
        key[i] = count == TILE || first + 32 * i < count ? keys[first + 32 * i] : LAST_KEY;

    local uint* counters = tile->counters[WARP];
    UNROLL for (uint i = 0; i < DIGITS / 32; i++) counters[32 * i + LANE] = 0;
    warp_barrier();
    UNROLL for (uint i = 0; i < ITEMS; i++) atomic_inc(&counters[DIGIT(key[i])]);
    BARRIER();

    uint total = 0, start = 0;
    if (ITEM < DIGITS) {
        UNROLL for (uint warp = 0; warp < WARPS; warp++) total += tile->counters[warp][ITEM];
        start = warp_scan(total);
        if (LANE == 31) tile->warp_totals[WARP] = start;
        start -= total;
    }
    BARRIER();
    if (ITEM < DIGITS) {
        UNROLL for (uint warp = 0; warp < DIGITS / 32; warp++) start += warp < WARP ? tile->warp_totals[warp] : 0;
        tile->offsets[ITEM] = digit_start - start;
        UNROLL for (uint warp = 0; warp < WARPS; warp++) {
            uint own = tile->counters[warp][ITEM];
            tile->counters[warp][ITEM] = start;
            start += own;
        }
    }
    BARRIER();

    uint rank[ITEMS];
    UNROLL for (uint i = 0; i < ITEMS; i++) {
        uint digit = DIGIT(key[i]), peers = peers_of(digit);
        rank[i] = counters[digit] + popcount(peers & ((1u << LANE) - 1));
        warp_barrier();
        bool is_last_peer = peers >> LANE == 1;
        if (is_last_peer) counters[digit] = rank[i] + 1;
        warp_barrier();
        tile->keys[rank[i]] = key[i];
    }
    BARRIER();

    INDEX to[ITEMS];
    UNROLL for (uint i = 0; i < ITEMS; i++) {
        uint at = i * GROUP + ITEM;
        number moved = tile->keys[at];
        to[i] = count == TILE || at < count ? tile->offsets[DIGIT(moved)] + at : len;
        if (to[i] < len) sorted[to[i]] = moved;
    }

#ifdef VALUE_WORDS
    global const value* from = (global const value*)values + share_start(share);
    for (uint w = 0; w < VALUE_WORDS; w++) {
        VALUE_WORD word[ITEMS];
        UNROLL for (uint i = 0; i < ITEMS; i++)
            word[i] = count == TILE || first + 32 * i < count ? from[first + 32 * i].at[w] : 0;
        BARRIER();
        UNROLL for (uint i = 0; i < ITEMS; i++) tile->words[rank[i]] = word[i];
        BARRIER();
        UNROLL for (uint i = 0; i < ITEMS; i++)
            if (to[i] < len) ((global value*)sorted_values)[to[i]].at[w] = tile->words[i * GROUP + ITEM];
    }
#endif
}

// It does not state its group's size, since the compiler would then ignore the host's limit on registers.
kernel void scatter(SCATTER_PARAMETERS) {
    local workspace tile;
    // Whole tiles get code of their own, which tests no index.
    if (share_len(share) == TILE) scatter_tile(&tile, TILE, SCATTER_ARGUMENTS);
    else scatter_tile(&tile, share_len(share), SCATTER_ARGUMENTS);
}
