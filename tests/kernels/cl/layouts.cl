typedef enum { RED, BLUE = 5 } colour;
enum sign { MINUS = -1, PLUS = 1 };
typedef struct { char a; float3 b; float c; } spaced;
typedef struct __attribute__((packed)) { char a; int b; } packed;
typedef struct __attribute__((packed, aligned(4))) { char a; int b; spaced c; } both;
#pragma pack(push, 1)
typedef struct { uint a, b; } harmless;
#pragma pack(pop)
typedef union { int word; uchar bytes[5]; } either;
typedef struct {
    bool flag;
    spaced inner[2];
    struct { short x; long y; } pair;
    union { float real; int whole; };
    either either;
    colour colour;
    enum sign sign;
    float3 corners[2][2];
    long16 wide;
    half small;
} everything;

kernel void fill(global everything* all, global packed* p, global both* b) {
    all += 1, p += 1, b += 1;
    all->flag = true, all->inner[1].c = 1, all->pair.y = 2, all->real = 3, all->either.bytes[4] = 4;
    all->colour = BLUE, all->sign = MINUS, all->corners[1][0] = (float3)(5, 6, 7), all->wide.sf = 8;
    p->b += 9, b->b += 10, b->c.c += 11;
}

kernel void by_value(global int* out, spaced s, harmless h, either e, colour c) {
    out[0] = s.a, out[1] = s.b.z, out[2] = s.c, out[3] = h.b, out[4] = e.word, out[5] = c;
}

kernel void packed_by_value(global int* out, packed p) { out[0] = p.a, out[1] = p.b; }
