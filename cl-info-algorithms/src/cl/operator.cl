// Reducing and scanning with the user's operator, which need not commute and need have no identity. So
// it is only ever given neighbouring runs of real elements, the earlier one first.
//
// A group takes one tile of ELEMENTs, and each of its GROUP work-items ITEMS in a row. INDEX is the
// type of positions.
// No tile is empty. Positions are tested against `len` itself, so that the checker can prove them.

#define COMBINE(a, b) evaluate(a, b ARGUMENTS)
#define TILE (GROUP * ITEMS)

#if GROUP == 1

// With `has_initial`, each total starts from `initial`.
kernel void reduce_tiles(global const ELEMENT* x, INDEX len, uint has_initial, ELEMENT initial,
                         global ELEMENT* totals PARAMETERS) {
    INDEX group = get_group_id(0), start = group * TILE, end = min(start + TILE, len);
    ELEMENT total = x[start];
    for (INDEX i = start + 1; i < end; i++) total = COMBINE(total, x[i]);
    totals[group] = has_initial ? COMBINE(initial, total) : total;
}

// `earlier` is the inclusive scan of the tiles' totals. With `has_initial`, the scan is exclusive.
kernel void scan_tiles(global const ELEMENT* x, INDEX len, uint has_initial, ELEMENT initial,
                       global const ELEMENT* earlier, global ELEMENT* out PARAMETERS) {
    INDEX group = get_group_id(0), start = group * TILE, end = min(start + TILE, len);
    ELEMENT sum = initial;
    if (group > 0) sum = has_initial ? COMBINE(initial, earlier[group - 1]) : earlier[group - 1];
    for (INDEX i = start; i < end; i++) {
        ELEMENT element = x[i], before = sum;
        sum = has_initial || i > 0 ? COMBINE(sum, element) : element;
        out[i] = has_initial ? before : sum;
    }
}

#else

// Neighbouring work-items read neighbouring elements, and then each combines its own run from local memory.
// Past the end they read the last element, since a branch would keep the loads from being in flight together.
#define READ_TILE() \
    local ELEMENT tile[TILE], runs[GROUP]; \
    INDEX group = get_group_id(0), start = group * TILE; \
    uint item = get_local_id(0), first = item * ITEMS, count = min(len - start, (INDEX)TILE); \
    for (uint i = 0; i < ITEMS; i++) \
        tile[i * GROUP + item] = x[min(start + (i * GROUP + item), len - 1)]; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    ELEMENT run = initial; \
    if (first < count) { \
        run = tile[first]; \
        for (uint i = 1; i < ITEMS; i++) \
            if (first + i < count) run = COMBINE(run, tile[first + i]); \
    } \
    runs[item] = run; \
    barrier(CLK_LOCAL_MEM_FENCE)

kernel void reduce_tiles(global const ELEMENT* x, INDEX len, uint has_initial, ELEMENT initial,
                         global ELEMENT* totals PARAMETERS) {
    READ_TILE();
    for (uint step = 1; step < GROUP; step *= 2) {
        if ((item & (2 * step - 1)) == 0 && (item + step) * ITEMS < count) {
            run = COMBINE(run, runs[(item + step) % GROUP]);
            runs[item] = run;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (item == 0) totals[group] = has_initial ? COMBINE(initial, run) : run;
}

kernel void scan_tiles(global const ELEMENT* x, INDEX len, uint has_initial, ELEMENT initial,
                       global const ELEMENT* earlier, global ELEMENT* out PARAMETERS) {
    READ_TILE();
    for (uint step = 1; step < GROUP; step *= 2) {
        if (item >= step && first < count) run = COMBINE(runs[(item - step) % GROUP], run);
        barrier(CLK_LOCAL_MEM_FENCE);
        runs[item] = run;
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (first < count) {
        ELEMENT sum = initial;
        uint has_sum = has_initial;
        if (group > 0) {
            sum = has_sum ? COMBINE(sum, earlier[group - 1]) : earlier[group - 1];
            has_sum = 1;
        }
        if (item > 0) {
            ELEMENT runs_before = runs[(item - 1) % GROUP];
            sum = has_sum ? COMBINE(sum, runs_before) : runs_before;
            has_sum = 1;
        }
        for (uint i = 0; i < ITEMS; i++) {
            if (first + i < count) {
                ELEMENT element = tile[first + i], before = sum;
                sum = has_sum || i > 0 ? COMBINE(sum, element) : element;
                tile[first + i] = has_initial ? before : sum;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < ITEMS; i++) {
        INDEX position = start + (i * GROUP + item);
        if (position < len) out[position] = tile[i * GROUP + item];
    }
}

#endif
