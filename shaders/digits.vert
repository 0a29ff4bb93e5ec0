#version 450
#include "quad.glsl"

layout(push_constant) uniform DigitsPush {
    vec2 scale;
    float pixels_per_length;
    float spread;
};

layout(location = 0) in vec2 anchor;
layout(location = 1) in vec4 rectangle;
layout(location = 2) in vec4 source;
layout(location = 3) in vec4 colour;

layout(location = 0) out vec2 out_texel;
layout(location = 1) flat out vec4 out_colour;
// Pixels spanned by the atlas's whole range of distances; 0 for a panel.
layout(location = 2) flat out float out_range;

void main() {
    vec2 corner = quad_corner();
    vec2 place = anchor * 2.0 - 1.0 + (rectangle.xy + corner * rectangle.zw) * scale;
    gl_Position = vec4(place.x, -place.y, 0.0, 1.0);
    out_texel = source.xy + corner * source.zw;
    out_colour = colour;
    out_range = source.w > 0.0 ? spread * pixels_per_length * rectangle.w / source.w : 0.0;
}
