#version 450
#include "frame.glsl"
#include "impostor.glsl"
#include "shadows.glsl"
#include "srgb.glsl"
#include "plant.glsl"

layout(location = 0) centroid in Surroundings around;
layout(location = 5) in vec3 point;
layout(location = 6) flat in vec4 card;
layout(location = 7) flat in vec4 tint;
layout(location = 8) flat in vec4 rotation;
layout(location = 9) in vec3 shadow_map_place;
layout(location = 10) flat in vec3 depth_step;
layout(location = 0) out vec4 out_colour;

void main() {
    // Most pixels take the nearest view, which keeps it sharp.
    vec3 uv = on_impostor(point, card, 0.5 + 0.5 * (fract(pixel_lots().yy * vec2(1.0, 5.0)) - 0.5));
    vec4 texel = textureLod(impostors, uv.xy, uv.z);
    float coverage = ramp(texel.a - FOLIAGE_EDGE + 0.02 * uv.z, MULTISAMPLED ? 0.5 : 1e-3);
    if (coverage == 0.0 || uv.z < 0.0 || is_dissolved(around)) discard;

    vec4 shape = textureLod(impostors, uv.xy + vec2(0.5, 0.0), uv.z) / texel.a * 2.0 - 1.0;
    vec3 normal = normalize(shape.xyz + 2.0 * cross(rotation.xyz, cross(rotation.xyz, shape.xyz) + rotation.w * shape.xyz));
    // Its shadow is a flat card's, so it lacks the shade that its twigs would give each other.
    vec3 colour = texel.rgb / texel.a * tint.rgb * mix(1.0, 0.9, tint.a);
    out_colour = vec4(lit_plant(around, colour, normal, tint.a, shadow_map_place + depth_step * shape.w), coverage);
}
