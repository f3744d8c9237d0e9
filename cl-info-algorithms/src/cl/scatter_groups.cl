// For any GPU: a group sorts each tile in local memory, so that keys of one digit are written together.
// It does so by half a digit at a time, for which each work-item has 16 counters of its own.
// ITEMS, the keys of one work-item, is odd, so that neighbours use different banks.

#define TILE (GROUP * ITEMS)
// Two counters of 16 bits share a word: those of the half-digits h and h + 8.
#define PAIRS 8
#define PADDED(i) ((i) + (i) / 32)

// Gives each key its place in the tile, by the half-digit that starts at bit `low` of its digit.
INLINE void rank_keys(const number* key, uint* rank, uint shift, uint low, local uint* counters,
                      local uint* room) {
    UNROLL for (uint pair = 0; pair < PAIRS; pair++) counters[PADDED(pair * GROUP + ITEM)] = 0;
    UNROLL for (uint i = 0; i < ITEMS; i++) {
        uint part = DIGIT(key[i]) >> low, side = (part & 8) * 2;
        local uint* counter = &counters[PADDED(part % PAIRS * GROUP + ITEM)];
        uint seen = *counter;
        rank[i] = seen >> side & 0xffff;
        *counter = seen + (1u << side);
    }
    BARRIER();

    uint before[PAIRS], sum = 0, total;
    UNROLL for (uint i = 0; i < PAIRS; i++) {
        before[i] = sum;
        sum += counters[PADDED(ITEM * PAIRS + i)];
    }
    uint start = group_scan(sum, &total, room);
    // The upper counters come after all the lower ones.
    start += total << 16;
    UNROLL for (uint i = 0; i < PAIRS; i++) counters[PADDED(ITEM * PAIRS + i)] = start + before[i];
    BARRIER();

    UNROLL for (uint i = 0; i < ITEMS; i++) {
        uint part = DIGIT(key[i]) >> low, side = (part & 8) * 2;
        rank[i] += counters[PADDED(part % PAIRS * GROUP + ITEM)] >> side & 0xffff;
    }
}

KERNEL scatter(SCATTER_PARAMETERS) {
    local number tile[TILE];
    local uint counters[PADDED(PAIRS * GROUP)], room[SCAN_ROOM];
    // Where each digit's next key goes, and that less the place of its first key in the tile.
    local INDEX next[DIGITS], offsets[DIGITS];
#ifdef VALUE_WORDS
    // The place that each key had when the tile was read.
    local ushort origins[TILE];
#endif
    for (uint digit = ITEM; digit < DIGITS; digit += GROUP) next[digit] = starts[CELL(digit)];

    uint whole = share_len(share);
    for (uint done = 0; done < whole; done += TILE) {
        size_t first = share_start(share) + done;
        uint count = min(whole - done, (uint)TILE);
        UNROLL for (uint i = 0; i < ITEMS; i++) {
            uint at = i * GROUP + ITEM;
            tile[at] = at < count ? keys[first + at] : LAST_KEY;
        }
        BARRIER();

        for (uint low = 0; low < 8; low += 4) {
            number key[ITEMS];
            uint rank[ITEMS];
            UNROLL for (uint i = 0; i < ITEMS; i++) key[i] = tile[ITEM * ITEMS + i];
#ifdef VALUE_WORDS
            ushort origin[ITEMS];
            UNROLL for (uint i = 0; i < ITEMS; i++)
                origin[i] = low == 0 ? ITEM * ITEMS + i : origins[ITEM * ITEMS + i];
#endif
            rank_keys(key, rank, shift, low, counters, room);
            UNROLL for (uint i = 0; i < ITEMS; i++) {
                tile[rank[i]] = key[i];
#ifdef VALUE_WORDS
                origins[rank[i]] = origin[i];
#endif
            }
            BARRIER();
        }

        UNROLL for (uint i = 0; i < ITEMS; i++) {
            uint at = i * GROUP + ITEM, digit = DIGIT(tile[at]);
            if (at == 0 || DIGIT(tile[at - 1]) != digit) offsets[digit] = next[digit] - at;
        }
        BARRIER();
        UNROLL for (uint i = 0; i < ITEMS; i++) {
            uint at = i * GROUP + ITEM;
            number key = tile[at];
            uint digit = DIGIT(key);
            INDEX to = offsets[digit] + at;
            if (at == TILE - 1 || DIGIT(tile[at + 1]) != digit) next[digit] = to + 1;
            if (at < count && to < len) {
                sorted[to] = key;
                MOVE_VALUE(first + origins[at], to);
            }
        }
        BARRIER();
    }
}
