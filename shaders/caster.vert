#version 450
#include "model.glsl"

layout(push_constant) uniform CasterPush {
    mat4 to_clip;
};

void main() {
    gl_Position = to_clip * vec4(model_position(), 1.0);
}
