#version 450

// Each texel holds its distance from the glyph's edge, so that the edge is sharp at any size.
layout(binding = 0) uniform sampler2D glyphs;

layout(location = 0) in vec2 texel;
layout(location = 1) flat in vec4 colour;
layout(location = 2) flat in float range;
layout(location = 0) out vec4 out_colour;

void main() {
    float inside = texture(glyphs, texel / vec2(textureSize(glyphs, 0))).r - 0.5;
    float ink = range > 0.0 ? clamp(inside * range + 0.5, 0.0, 1.0) : 1.0;
    // A soft dark edge keeps white text readable on snow.
    float shade = 0.5 * smoothstep(-0.45, 0.0, inside);
    float alpha = mix(shade, 1.0, ink);
    out_colour = vec4(colour.rgb * ink / max(alpha, 1e-3), alpha * colour.a);
}
