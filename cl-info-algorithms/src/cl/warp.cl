// NVIDIA's warps, through inline PTX. All 32 lanes must make each call together.

#define WARPS (GROUP / 32)
#define WARP (ITEM / 32)
#define LANE (ITEM % 32)

INLINE uint word_of_lane(uint word, uint lane) {
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
    return word;
}

// Lanes that have none so far below them get their own.
INLINE uint word_from_below(uint word, uint distance) {
    __asm__ volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(word) : "r"(distance));
    return word;
}

// Orders the warp's uses of local memory.
INLINE void warp_barrier(void) {
    __asm__ volatile("bar.warp.sync -1;" ::: "memory");
}

#define WORDS (sizeof(SCANNED) / 4)
typedef union {
    SCANNED value;
    uint at[WORDS];
} words;

INLINE SCANNED value_of_lane(SCANNED value, uint lane) {
    words it = {value};
    UNROLL for (uint i = 0; i < WORDS; i++) it.at[i] = word_of_lane(it.at[i], lane);
    return it.value;
}

INLINE SCANNED value_from_below(SCANNED value, uint distance) {
    words it = {value};
    UNROLL for (uint i = 0; i < WORDS; i++) it.at[i] = word_from_below(it.at[i], distance);
    return it.value;
}

// The sum of this lane's value and those of the lanes below it.
INLINE SCANNED warp_scan(SCANNED value) {
    UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
        SCANNED below = value_from_below(value, distance);
        if (LANE >= distance) value += below;
    }
    return value;
}
