// A scan that reads its input once. Each work-group takes one tile, and learns the sum of the earlier
// tiles from a tree on the `board`: level 0 has each tile's total, level 1 that of each 32 tiles, and so on.
// A tile adds up at most 31 nodes of each level, always the same ones in the same order. So floats
// give the same bits each time, and no tile waits for a long chain of others.
//
// Tiles are handed out by a counter. So a group waits only for groups that are running already, and
// NVIDIA's cards let those go on.

#define TILE (GROUP * VECTORS * LANES)

// The board starts as zeros. Its first word is the counter. In the others, the upper half says that
// the lower has been written, so no fence is needed.
INLINE global ulong* node(global ulong* board, uint level, uint index) {
    uint start = 1, nodes = get_num_groups(0);
    for (uint below = 0; below < level; below++, nodes /= 32) start += nodes;
    return board + (size_t)(start + index) * WORDS;
}

INLINE void publish(global ulong* to, number total) {
    words it = {total};
    UNROLL for (uint i = 0; i < WORDS; i++)
        __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;"
                         ::"l"(to + i), "l"(upsample(1u, it.at[i])) : "memory");
}

INLINE number wait_for(global ulong* from) {
    words it;
    bool is_written;
    do {
        is_written = true;
        UNROLL for (uint i = 0; i < WORDS; i++) {
            ulong word;
            __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(from + i) : "memory");
            is_written &= word >> 32 != 0;
            it.at[i] = (uint)word;
        }
    } while (!is_written);
    return it.value;
}

kernel void clear_board(global ulong* board, uint len) {
    if (get_global_id(0) < len) board[get_global_id(0)] = 0;
}

// There are at most 32 to the power of LEVELS tiles, and each level has a warp.
#define LEVELS 5

KERNEL scan_tiles(global const number* x, uint last_len, global ulong* board, uint is_inclusive,
                  global number* sums) {
    local uint ticket;
    local number warp_totals[WARPS], level_totals[LEVELS];
    // A lone tile reads nothing from the board, which then need not be cleared.
    if (ITEM == 0) ticket = get_num_groups(0) == 1 ? 0 : atomic_inc((global uint*)board);
    BARRIER();
    uint tile = ticket;
    uint count = tile + 1 == get_num_groups(0) ? last_len : TILE;
    x += (size_t)tile * TILE;
    sums += (size_t)tile * TILE;

    // A warp takes VECTORS rows of 32 vectors.
    uint first = WARP * 32 * VECTORS + LANE;
    lanes items[VECTORS];
    if (count == TILE) {
        UNROLL for (uint v = 0; v < VECTORS; v++) items[v].all = LOAD(first + 32 * v, x);
    } else {
        UNROLL for (uint v = 0; v < VECTORS; v++)
            UNROLL for (uint i = 0; i < LANES; i++) {
                uint at = (first + 32 * v) * LANES + i;
                items[v].at[i] = at < count ? x[at] : 0;
            }
    }

    number carry = 0;
    UNROLL for (uint v = 0; v < VECTORS; v++) {
        number sum = 0;
        UNROLL for (uint i = 0; i < LANES; i++) {
            number before = sum;
            sum += items[v].at[i];
            items[v].at[i] = is_inclusive ? sum : before;
        }
        sum = warp_scan(sum);
        number below = value_from_below(sum, 1);
        items[v].all += LANE == 0 ? carry : carry + below;
        carry += value_of_lane(sum, 31);
    }
    if (LANE == 0) warp_totals[WARP] = carry;
    BARRIER();

    number start = 0, total = 0;
    UNROLL for (uint warp = 0; warp < WARPS; warp++) {
        if (warp == WARP) start = total;
        total += warp_totals[warp];
    }
    if (ITEM == 0) publish(node(board, 0, tile), total);
    if (WARP < LEVELS) {
        uint own = tile >> (5 * WARP);
        number sibling = LANE < own % 32 ? wait_for(node(board, WARP, own / 32 * 32 + LANE)) : 0;
        number siblings = warp_scan(sibling);
        if (LANE == 31) level_totals[WARP] = siblings;
        // The next tiles are waiting for this one, so it does not wait for the other levels.
        if (ITEM == 31 && own % 32 == 31) publish(node(board, 1, tile / 32), total + siblings);
    }
    BARRIER();

    number earlier = 0;
    UNROLL for (uint level = 0; level < LEVELS; level++) {
        bool ends_node = level >= 2 && (tile + 1) % (1u << (5 * level)) == 0;
        if (ITEM == 0 && ends_node) publish(node(board, level, tile >> (5 * level)), total + earlier);
        earlier += level_totals[level];
    }
    start += earlier;

    if (count == TILE) {
        UNROLL for (uint v = 0; v < VECTORS; v++) STORE(items[v].all + start, first + 32 * v, sums);
    } else {
        UNROLL for (uint v = 0; v < VECTORS; v++)
            UNROLL for (uint i = 0; i < LANES; i++) {
                uint at = (first + 32 * v) * LANES + i;
                if (at < count) sums[at] = items[v].at[i] + start;
            }
    }
}
