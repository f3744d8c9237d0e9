#include "nbody.h"

// Moves each body one step under the gravity of all.
kernel void advance(global const body* before, global body* after, world rules) {
    body own = before[get_global_id(0)];
    float3 pull = 0;
    for (size_t other = 0; other < get_global_size(0); other++) {
        float3 towards = before[other].at - own.at;
        float inverse = rsqrt(dot(towards, towards) + rules.softening);
        pull += towards * (before[other].mass * inverse * inverse * inverse);
    }
    own.velocity += pull * rules.dt;
    own.at += own.velocity * rules.dt;
    if (rules.walls == BOUNCE) {
        own.velocity = select(own.velocity, copysign(own.velocity, -own.at), fabs(own.at) > rules.reach);
    }
    after[get_global_id(0)] = own;
}
