// One pass of a radix sort orders the keys by one byte, and keeps the order of those that share it.
// `count_digits` fills a table with a row for each digit and a column for each share. Its exclusive
// scan says where each share's keys of each digit go, and `scatter` moves them there.
//
// Another queue could change the keys between the two. So `scatter` tests every position.
// INDEX is a type that holds any position.
// With VALUE_WORDS, each key has a value of that many VALUE_WORDs, which moves with it.

#define DIGITS 256
#define DIGIT(key) ((uint)(ORDERED(key) >> shift) & (DIGITS - 1))
#define CELL(digit) ((size_t)(digit) * get_num_groups(0) + get_group_id(0))

// It fills up the last tile, and stays behind every real key.
#if defined(IS_FLOAT) || defined(IS_SIGNED)
#define LAST_KEY ((number)~SIGN)
#else
#define LAST_KEY ((number)~(number)0)
#endif

#ifdef VALUE_WORDS
typedef struct {
    VALUE_WORD at[VALUE_WORDS];
} value;
#define VALUE_PARAMETERS , global const uchar* values, global uchar* sorted_values
#define VALUE_ARGUMENTS , values, sorted_values
#define MOVE_VALUE(from, to) (((global value*)sorted_values)[to] = ((global const value*)values)[from])
#else
#define VALUE_PARAMETERS
#define VALUE_ARGUMENTS
#define MOVE_VALUE(from, to)
#endif

#define SCATTER_PARAMETERS \
    global const number* keys, INDEX len, uint2 share, uint shift, global const INDEX* starts, \
    global number* sorted VALUE_PARAMETERS
#define SCATTER_ARGUMENTS keys, len, share, shift, starts, sorted VALUE_ARGUMENTS

#if GROUP == 1
#define COUNT(key) counts[DIGIT(key)]++
#else
#define COUNT(key) atomic_inc(&counts[DIGIT(key)])
#endif

KERNEL count_digits(global const number* keys, uint2 share, uint shift, global INDEX* table) {
    local uint counts[DIGITS];
    uint count = share_len(share), done = 0;
    keys += share_start(share);
    for (uint digit = ITEM; digit < DIGITS; digit += GROUP) counts[digit] = 0;
    BARRIER();
#if GROUP > 1
    for (; done + 4 * GROUP * LANES <= count; done += 4 * GROUP * LANES) {
        lanes some[4];
        UNROLL for (uint v = 0; v < 4; v++) some[v].all = LOAD(v * GROUP + ITEM, keys + done);
        UNROLL for (uint i = 0; i < 4 * LANES; i++) COUNT(some[i / LANES].at[i % LANES]);
    }
    for (; done + GROUP * LANES <= count; done += GROUP * LANES) {
        lanes some = {LOAD(ITEM, keys + done)};
        UNROLL for (uint lane = 0; lane < LANES; lane++) COUNT(some.at[lane]);
    }
#endif
    for (uint i = done + ITEM; i < count; i += GROUP) {
        number key = keys[i];
        COUNT(key);
    }
    BARRIER();
    for (uint digit = ITEM; digit < DIGITS; digit += GROUP) table[CELL(digit)] = counts[digit];
}
