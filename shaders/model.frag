#version 450
#include "frame.glsl"
#include "display.glsl"
#include "shade.glsl"

// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 0) centroid in vec3 sunlit;
layout(location = 1) centroid in vec3 rest;
layout(location = 2) in vec3 shadow_map_place;
layout(location = 0) out vec4 out_colour;

void main() {
    // A little light always gets through leaves.
    out_colour = vec4(to_display(sunlit * mix(0.12, 1.0, unshaded(shadow_map_place)) + rest), 1.0);
}
