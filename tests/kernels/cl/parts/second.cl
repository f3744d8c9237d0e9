#ifndef FACTOR
#define FACTOR 3
#endif

kernel void triple(global cell* cells) {
    scale(cells, FACTOR);
}
