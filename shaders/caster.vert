#version 450
#include "frame.glsl"
#include "model.glsl"

layout(location = 0) out vec2 out_uv;

void main() {
    gl_Position = to_shadow_map * vec4(model_position(), 1.0);
    out_uv = uv;
}
