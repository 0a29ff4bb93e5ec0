#version 450
#include "uniforms.glsl"

layout(binding = 0) uniform sampler2D foliage;

#include "leaves.glsl"

layout(location = 0) in vec2 uv;

// Only depth is written.
void main() {
    if (CUT_OUT && leaf_at(uv).a < FOLIAGE_EDGE) discard;
}
