#version 450
#include "uniforms.glsl"
#include "cascades.glsl"
#include "impostor.glsl"
#include "model_push.glsl"

layout(location = 0) out vec3 out_point;
layout(location = 1) flat out vec4 out_card;

void main() {
    vec3 back;
    out_point = card_point(to_sun, out_card, back);
    gl_Position = cast_onto(placed(out_point + vec3(0.0, IMPOSTOR_MIDDLE, 0.0)), cascade);
}
