#version 450

layout(binding = 0) uniform sampler2D ground_depth;

layout(location = 0) flat in vec4 from;
layout(location = 1) flat in vec4 to;
layout(location = 2) flat in vec4 colour;

layout(location = 0) out vec4 out_colour;

// Ground that is nearer than a line by less than this share is what the line lies on.
const float SAME_GROUND = 0.01;

float depth_at(vec2 pixel) {
    return texelFetch(ground_depth, clamp(ivec2(pixel), ivec2(0), textureSize(ground_depth, 0) - 1), 0).r;
}

void main() {
    vec2 run = to.xy - from.xy;
    // Counted from the nearer end, since the other may be far out of the picture.
    bool is_nearer_start = distance(gl_FragCoord.xy, from.xy) < distance(gl_FragCoord.xy, to.xy);
    vec3 start = is_nearer_start ? from.xyz : to.xyz, way = is_nearer_start ? to.xyz - from.xyz : from.xyz - to.xyz;
    vec3 centre = start + way * clamp(dot(gl_FragCoord.xy - start.xy, way.xy) / max(dot(run, run), 1e-6), 0.0, 1.0);
    // All of its width shows if its centre does. A mesh may stand a pixel or two off that, on any side.
    vec2 aside = vec2(to.w, 0.0);
    float ground = min(min(depth_at(centre.xy - aside.yx), depth_at(centre.xy + aside.yx)), min(depth_at(centre.xy - aside), depth_at(centre.xy + aside)));
    float coverage = clamp(from.w + 0.5 - distance(gl_FragCoord.xy, centre.xy), 0.0, 1.0);
    out_colour = vec4(colour.rgb, ground > centre.z * (1.0 + SAME_GROUND) ? 0.0 : coverage);
}
