#version 450
#include "frame.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "cloud_march.glsl"

layout(binding = 0) uniform sampler2D ground_depth;

layout(push_constant) uniform CloudsPush {
    // 0 if no ground reaches the layer, and its depth hasn't been drawn.
    uint has_ground;
};

layout(location = 0) in vec3 ray;

layout(location = 0) out vec4 out_colour;
layout(depth_less) out float gl_FragDepth;

void main() {
    vec3 direction = normalize(ray), way = direction * mat3(ground_to_world);
    vec2 span = cloud_span(way);
    // Depth is one over this times a true-scale distance.
    vec4 clip = to_clip * vec4(direction, 1.0);
    float per_metre = clip.w / clip.z / true_scale;
    // The depth test hides what lies wholly behind anything, with smooth edges. So the furthest ground nearby ends the ray.
    vec4 depths = textureGather(ground_depth, (gl_FragCoord.xy + 0.5) / vec2(textureSize(ground_depth, 0)));
    float furthest = has_ground != 0 ? min(min(depths.x, depths.y), min(depths.z, depths.w)) : 0.0;
    span.y = min(span.y, 1.0 / max(furthest * per_metre, 1e-9));
    gl_FragDepth = min(1.0 / (max(span.x, NEAREST_CLOUD) * per_metre), gl_FragCoord.z);

    vec4 clouds = clouds_along(way, span, length(fwidth(way)));
    out_colour = vec4(clouds.rgb / max(clouds.a, 1e-4), clouds.a);
}
