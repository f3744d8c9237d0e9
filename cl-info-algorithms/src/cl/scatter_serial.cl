// For CPUs: one work-item moves a share's keys, one after another.

// A CPU does not foresee writes to 256 places, and asking for the next cache line makes a pass three times
// as fast. PoCL ignores OpenCL's `prefetch`, but its compiler has one of its own.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH_BEYOND(p) __builtin_prefetch((const void*)((size_t)(p) + 64), 1)
#else
#define PREFETCH_BEYOND(p) prefetch((global const uchar*)(p) + 64, 1)
#endif

KERNEL scatter(SCATTER_PARAMETERS) {
    INDEX next[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) next[digit] = starts[CELL(digit)];
    size_t start = share_start(share), end = start + share_len(share);
    for (size_t from = start; from < end; from++) {
        number key = keys[from];
        INDEX to = next[DIGIT(key)]++;
        if (to < len) {
            sorted[to] = key;
            PREFETCH_BEYOND(sorted + to);
#ifdef VALUE_WORDS
            MOVE_VALUE(from, to);
            PREFETCH_BEYOND(sorted_values + (size_t)to * sizeof(value));
#endif
        }
    }
}
