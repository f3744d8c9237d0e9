typedef struct { float2 at; int id; int spare; } marker;

kernel void turn(float2 by, global float2* z) {
    float2 own = z[get_global_id(0)];
    z[get_global_id(0)] = (float2)(own.x * by.x - own.y * by.y, own.x * by.y + own.y * by.x);
}

kernel void shift(float3 by, global float3* points) {
    points[get_global_id(0)] += by;
}

kernel void transform(float16 matrix, global float4* points, local float4* room) {
    room[get_local_id(0)] = points[get_global_id(0)];
    float4 own = room[get_local_id(0)];
    points[get_global_id(0)] = matrix.s0123 * own.x + matrix.s4567 * own.y + matrix.s89ab * own.z + matrix.scdef * own.w;
}

kernel void mark(marker given, float size, global uchar4* color, global marker* out) {
    *out = given;
    out->at *= size;
    color->w = given.id;
}
