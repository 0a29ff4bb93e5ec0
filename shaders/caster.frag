#version 450
#include "uniforms.glsl"

layout(binding = 0) uniform sampler2D foliage;

layout(location = 0) in vec2 uv;

// Only depth is written.
void main() {
    if (CUT_OUT && texture(foliage, uv).a < FOLIAGE_EDGE) discard;
}
