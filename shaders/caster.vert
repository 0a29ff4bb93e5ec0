#version 450
#include "uniforms.glsl"
#include "model.glsl"
#include "wind.glsl"

layout(location = 0) out vec2 out_uv;

void main() {
    gl_Position = to_shadow_map * vec4(model_position() + sway(), 1.0);
    out_uv = uv;
}
