#version 450
#include "model.glsl"

layout(push_constant) uniform PlainModelPush {
    mat4 to_clip;
    vec3 to_sun;
};

layout(location = 0) out vec3 out_colour;

void main() {
    gl_Position = to_clip * vec4(placed(position), 1.0);
    out_colour = model_colour() * (0.3 + max(dot(model_normal(), to_sun), 0.0));
}
