#version 450
#include "uniforms.glsl"
#include "cascades.glsl"
#include "model.glsl"
#include "model_push.glsl"
#include "wind.glsl"

layout(location = 0) out vec2 out_uv;

void main() {
    gl_Position = cast_onto(placed(position) + (CUT_OUT ? sway(position, colour.a) : vec3(0.0)), cascade);
    out_uv = uv;
}
