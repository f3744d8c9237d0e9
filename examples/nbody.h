#pragma once

// A point mass.
typedef struct {
    float3 at;
    float3 velocity;
    float mass;
} body;

// What becomes of a body that leaves the box.
typedef enum { OPEN, BOUNCE } walls;

// What holds for a whole run.
typedef struct {
    float dt;        // The length of a step
    float softening; // Added to each squared distance, so that no force is infinite
    float reach;     // The walls' distance from the origin
    walls walls;
} world;
