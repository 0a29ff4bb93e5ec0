#version 450
#include "uniforms.glsl"
#include "impostor.glsl"

layout(location = 0) in vec3 point;
layout(location = 1) flat in vec4 card;

// Only depth is written.
void main() {
    vec3 uv = on_impostor(point, card, vec2(0.5));
    if (uv.z < 0.0 || textureLod(impostors, uv.xy, uv.z).a < FOLIAGE_EDGE) discard;
}
