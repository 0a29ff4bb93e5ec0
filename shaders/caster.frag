#version 450
#include "frame.glsl"

layout(location = 0) in vec2 uv;

// Only depth is written.
void main() {
    if (CUT_OUT && texture(foliage, uv).a < FOLIAGE_EDGE) discard;
}
