#version 450
#include "frame.glsl"
#include "display.glsl"
#include "shade.glsl"

// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 0) centroid in vec3 sunlit;
layout(location = 1) centroid in vec3 skylit;
layout(location = 2) centroid in vec3 added;
layout(location = 3) in vec3 shadow_map_place;
layout(location = 4) in vec2 uv;
layout(location = 0) out vec4 out_colour;

void main() {
    // A little light always gets through leaves.
    vec3 light = sunlit * (BAND == NEAR ? mix(0.14, 1.0, unshaded(shadow_map_place)) : 1.0) + skylit;
    float coverage = 1.0;
    if (CUT_OUT) {
        vec4 texel = texture(foliage, uv);
        light *= texel.rgb * texel.rgb * 4.0;
        // An edge that is one pixel wide, however near or far.
        coverage = ramp(texel.a - FOLIAGE_EDGE, fwidth(texel.a) + 1e-3);
        if (coverage < 0.25) discard;
    }
    out_colour = vec4(to_picture(light + added), coverage);
}
