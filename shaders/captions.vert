#version 450
#include "quad.glsl"

layout(push_constant) uniform CaptionsPush {
    vec2 size;
};

// Its corner and its size in pixels, and its corner in the atlas.
layout(location = 0) in vec4 rectangle;
layout(location = 1) in vec2 source;

layout(location = 0) out vec2 out_texel;

void main() {
    vec2 within = quad_corner() * rectangle.zw;
    gl_Position = vec4(((rectangle.xy + within) / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    out_texel = source + within;
}
