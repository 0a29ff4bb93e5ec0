#version 450
#include "frame.glsl"
#include "leaves.glsl"
#include "shadows.glsl"
#include "srgb.glsl"
#include "plant.glsl"

// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 0) centroid in Surroundings around;
layout(location = 5) centroid in vec4 colour;
layout(location = 6) centroid in vec3 normal;
layout(location = 7) in vec3 shadow_map_place;
layout(location = 8) in vec3 uv;
layout(location = 0) out vec4 out_colour;

void main() {
    vec4 texel = leaf_at(uv.xy);
    // A card of leaves that is seen edge-on would be a streak, so it thins away.
    float facing = abs(dot(normalize(cross(dFdx(shadow_map_place), dFdy(shadow_map_place))), normalize(shadow_map_place)));
    texel.a *= mix(1.0, smoothstep(0.05, 0.3, facing), colour.a);
    // An edge that is one pixel wide, however near or far.
    float coverage = ramp(texel.a * uv.z - FOLIAGE_EDGE, MULTISAMPLED ? min(fwidth(texel.a), 0.6) + 1e-3 : 1e-3);
    if (coverage == 0.0 || is_dissolved(around)) discard;
    out_colour = vec4(lit_plant(around, colour.rgb * 2.0 * texel.rgb, normalize(normal), colour.a, shadow_map_place), coverage);
}
