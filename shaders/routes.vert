#version 450
#include "uniforms.glsl"

// `RouteVertex` in src/render/caches/routes.rs.
layout(location = 0) in vec3 from;
layout(location = 1) in vec3 to;
layout(location = 2) in vec2 corner_and_width;
layout(location = 3) in vec4 colour;
#define FIRST_OF_CHUNK 4
#include "curve.glsl"

layout(push_constant) uniform RoutesPush {
    vec2 size;
    // The picture's pixels in one of a width.
    float pixel_scale;
    // How much wider than its line this is drawn, to each side, or 0 for the line itself.
    float casing;
    // No line lies lower than this.
    float floor_height;
};

// Each end's pixel and depth. The first's fourth is the radius, and the second's how far ground may overlap it.
layout(location = 0) flat out vec4 out_from;
layout(location = 1) flat out vec4 out_to;
layout(location = 2) flat out vec4 out_colour;

vec4 clip_at(vec3 point) {
    point.y = max(point.y, floor_height);
    return clip_of(point, place_of(point));
}

// Covers a segment with a rectangle of the picture.
void main() {
    vec4 start = clip_at(from), end = clip_at(to);
    // Depth is reversed, so z is the near plane's distance.
    float near = start.z, cut = (near - start.w) / (end.w - start.w);
    bool is_behind = max(start.w, end.w) <= near;
    if (start.w < near) start = mix(start, end, cut);
    else if (end.w < near) end = mix(start, end, cut);

    vec2 to_pixels = vec2(0.5, -0.5) * size;
    float radius = (0.5 * corner_and_width.y + casing) * pixel_scale;
    out_from = vec4(start.xy / start.w * to_pixels + 0.5 * size, near / start.w, radius);
    out_to = vec4(end.xy / end.w * to_pixels + 0.5 * size, near / end.w, 2.0 + 0.5 * corner_and_width.y * pixel_scale);
    // A pale line gets a dark casing, and any other a white one.
    vec3 contrast = vec3(dot(colour.rgb, vec3(0.3, 0.6, 0.1)) > 0.65 ? 0.08 : 1.0);
    out_colour = vec4(casing > 0.0 ? contrast : colour.rgb, 1.0);

    vec2 run = out_to.xy - out_from.xy, along = length(run) > 1e-3 ? normalize(run) : vec2(1.0, 0.0);
    vec2 side = vec2(int(corner_and_width.x) & 1, int(corner_and_width.x) >> 1) * 2.0 - 1.0;
    vec2 pixel = (side.x < 0.0 ? out_from.xy : out_to.xy) + (along * side.x + vec2(-along.y, along.x) * side.y) * (radius + 1.0);
    gl_Position = is_behind ? vec4(0.0, 0.0, -1.0, 1.0) : vec4((pixel - 0.5 * size) / to_pixels, 0.5, 1.0);
}
