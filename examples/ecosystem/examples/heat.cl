// Moves each inner cell of a plate towards the mean of its neighbours. There is one work-item for each.
kernel void diffuse(uint columns, global const float* before, global float* after) {
    size_t at = (get_global_id(1) + 1) * columns + get_global_id(0) + 1;
    float around = before[at - 1] + before[at + 1] + before[at - columns] + before[at + columns];
    after[at] = 0.2f * (before[at] + around);
}
