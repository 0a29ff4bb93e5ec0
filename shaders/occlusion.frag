#version 450
#include "uniforms.glsl"

layout(binding = 0) uniform sampler2D light;
layout(binding = 1) uniform sampler2D depths;

layout(location = 0) out vec4 out_light;

const int PAIRS = 6;
// What occludes lies within this share of the distance, and between these true-scale metres.
const float RADIUS = 0.045;
const vec2 RADII = vec2(0.3, 14.0);
// True-scale metres, beyond which the clipmap's hollows take over.
const float FURTHEST = 3000.0;

void main() {
    out_light = texelFetch(light, ivec2(gl_FragCoord.xy), 0);
    // Depth is the near plane's distance over a place's.
    float depth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r, away = to_clip[3].z / max(depth, 1e-12) * true_scale;
    float radius = clamp(RADIUS * away / zoom, RADII.x, RADII.y), pixels = min(radius / away, 0.12) * focal_length;
    if (away > FURTHEST * zoom) return;

    vec2 lots = pixel_lots(), size = vec2(textureSize(depths, 0));
    float hidden = 0.0;
    for (int pair = 0; pair < PAIRS; pair++) {
        float share = (float(pair) + lots.y) / float(PAIRS), angle = 2.4 * float(pair) + 6.283 * lots.x;
        vec2 offset = round(vec2(cos(angle), sin(angle)) * (1.5 + pixels * share * sqrt(share)));
        vec2 ends[2] = {gl_FragCoord.xy + offset, gl_FragCoord.xy - offset};
        // How far each stands in front, in radii. On a plane the two cancel, so no normal is needed.
        vec2 nearer = (vec2(textureLod(depths, ends[0] / size, 0.0).r, textureLod(depths, ends[1] / size, 0.0).r) / depth - 1.0) * away / radius;
        // The way that the surface runs is not known across an edge, and what is far in front hides nothing.
        float steepness = (max(nearer.x, -2.0) + max(nearer.y, -2.0)) * pixels / length(offset);
        float trust = clamp(2.0 - 0.5 * max(nearer.x, nearer.y), 0.0, 1.0) * float(all(lessThan(abs(gl_FragCoord.xy - 0.5 * size) + abs(offset), 0.5 * size)));
        hidden += clamp(0.6 * steepness - 0.12, 0.0, 1.0) * trust;
    }
    float strength = 1.05 * abs(out_light.a) * min(2.0 - 2.0 * away / (FURTHEST * zoom), 1.0);
    out_light.rgb *= max(1.0 - strength * hidden / float(PAIRS), 0.3);
}
