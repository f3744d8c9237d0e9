// What the fixed kernels share. The host defines these ahead of it:
//   NUMBER   the type of the elements
//   LANES    how many of them one load takes
//   GROUP    the work-items of a group, a power of two
//   SCANNED  the type that `group_scan` adds, if it is used
//
// Each work-group takes one share of the input: `share.x` elements in a row, or `share.y` for the last.
// A share is a whole number of vectors, so its start is aligned as the buffer is.

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

typedef NUMBER number;
typedef JOIN(NUMBER, LANES) vector;
typedef union {
    vector all;
    number at[LANES];
} lanes;

#if GROUP == 1
#define ITEM 0u
#define BARRIER()
// A CPU's vector is wider than the alignment of some buffers.
#define LOAD(i, p) JOIN(vload, LANES)(i, p)
#define STORE(value, i, p) JOIN(vstore, LANES)(value, i, p)
#else
#define ITEM ((uint)get_local_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
// NVIDIA's compiler splits a `vload` into single loads.
#define LOAD(i, p) (((global const vector*)(p))[i])
#define STORE(value, i, p) (((global vector*)(p))[i] = (value))
#endif

INLINE size_t share_start(uint2 share) {
    return get_group_id(0) * share.x;
}

INLINE uint share_len(uint2 share) {
    return get_group_id(0) + 1 == get_num_groups(0) ? share.y : share.x;
}

#ifdef SCANNED
// A group's values are summed as a table: first along each row, and then down the rows' totals.
#define COLUMNS (GROUP >= 128 ? 16 : GROUP >= 32 ? 8 : GROUP >= 4 ? 4 : GROUP)
#define ROWS (GROUP / COLUMNS)
// The spare column has the sum of the earlier rows, and keeps the rows in different banks.
#define SCAN_ROOM (ROWS * (COLUMNS + 1) + 1)

// The sum of the earlier work-items' values. A barrier must come before `room` is used again.
INLINE SCANNED group_scan(SCANNED value, SCANNED* total, local SCANNED* room) {
#if GROUP == 1
    *total = value;
    return 0;
#else
    local SCANNED* row = room + ITEM / COLUMNS * (COLUMNS + 1);
    row[ITEM % COLUMNS] = value;
    BARRIER();
    if (ITEM < ROWS) {
        local SCANNED* cells = room + ITEM * (COLUMNS + 1);
        SCANNED sum = 0;
        UNROLL for (uint i = 0; i < COLUMNS; i++) {
            SCANNED cell = cells[i];
            cells[i] = sum;
            sum += cell;
        }
        cells[COLUMNS] = sum;
    }
    BARRIER();
    if (ITEM == 0) {
        SCANNED sum = 0;
        UNROLL for (uint i = 0; i < ROWS; i++) {
            SCANNED cell = room[i * (COLUMNS + 1) + COLUMNS];
            room[i * (COLUMNS + 1) + COLUMNS] = sum;
            sum += cell;
        }
        room[SCAN_ROOM - 1] = sum;
    }
    BARRIER();
    *total = room[SCAN_ROOM - 1];
    return row[COLUMNS] + row[ITEM % COLUMNS];
#endif
}
#endif

// Numbers are compared as unsigned integers. ORDERED turns their bits into ones that compare alike.
#define SIGN ((number)1 << (8 * sizeof(number) - 1))
#if defined(IS_FLOAT)
#define ORDERED(bits) ((bits) ^ (((number)0 - ((bits) >> (8 * sizeof(number) - 1))) | SIGN))
#elif defined(IS_SIGNED)
#define ORDERED(bits) ((bits) ^ (number)SIGN)
#else
#define ORDERED(bits) (bits)
#endif

// Writes a position as the host's `u64`, also on a device that has no such type.
INLINE void store_position(global uint* to, size_t position) {
    uint low = (uint)position, high = (uint)(position >> 16 >> 16);
#ifdef __ENDIAN_LITTLE__
    to[0] = low, to[1] = high;
#else
    to[0] = high, to[1] = low;
#endif
}
