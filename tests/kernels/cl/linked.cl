typedef struct leaf { uint weight; } leaf;
typedef struct branch {
    global struct branch* next;
    global const leaf* leaves[2];
    global void* anything;
} branch;

kernel void weigh(global const branch* first, global uint* sum) {
    for (global const branch* at = first; at; at = at->next)
        for (int side = 0; side < 2; side++) *sum += at->leaves[side] ? at->leaves[side]->weight : 0;
}
