// The least element of each share, and its first position. With all bits set in `flip`, the greatest.
// On the levels after the first, `x` has earlier results, and `earlier` their positions.
// The value goes to `values[value_offset + group]`, so that one buffer can take both results.

#define KEY(bits) (ORDERED(bits) ^ flip)
#define NOWHERE UINT_MAX

KERNEL extreme_of_shares(global const number* x, uint2 share, number flip, uint is_first_level,
                         global const uint* earlier, uint value_offset, global number* values,
                         global uint* positions) {
    local number keys[GROUP];
    local uint places[GROUP];
    uint count = share_len(share), vectors = count / LANES;
    x += share_start(share);

    // The loop only finds the best vector. Its lanes are searched afterwards.
    number best = 0;
    uint place = NOWHERE;
    for (uint i = ITEM; i < vectors; i += 4 * GROUP) {
        // Four loads are in flight. At the end the last vector stands in, since seeing it twice is harmless.
        vector bits[4];
        UNROLL for (uint v = 0; v < 4; v++) bits[v] = LOAD(min(i + v * GROUP, vectors - 1), x);
        UNROLL for (uint v = 0; v < 4; v++) {
            lanes some = {KEY(bits[v])};
            number least = some.at[0];
            UNROLL for (uint lane = 1; lane < LANES; lane++) least = min(least, some.at[lane]);
            if (least < best || place == NOWHERE) best = least, place = min(i + v * GROUP, vectors - 1) * LANES;
        }
    }
    if (place != NOWHERE) {
        for (uint lane = 1; lane < LANES && (number)KEY(x[place]) != best; lane++) place++;
    }
    for (uint i = vectors * LANES + ITEM; i < count; i += GROUP) {
        number key = KEY(x[i]);
        if (key < best || place == NOWHERE) best = key, place = i;
    }

    keys[ITEM] = place == NOWHERE ? (number)~(number)0 : best;
    places[ITEM] = place;
    for (uint width = GROUP / 2; width > 0; width /= 2) {
        BARRIER();
        uint other = ITEM + width;
        if (ITEM < width && (keys[other] < keys[ITEM] || (keys[other] == keys[ITEM] && places[other] < places[ITEM])))
            keys[ITEM] = keys[other], places[ITEM] = places[other];
    }

    if (ITEM == 0) {
        size_t group = get_group_id(0), position = share_start(share) + places[0];
        values[value_offset + group] = x[places[0]];
        if (is_first_level) store_position(positions + 2 * group, position);
        else vstore2(vload2(position, earlier), group, positions);
    }
}
