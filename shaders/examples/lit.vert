#version 450

layout(push_constant) uniform Push { mat4 world_to_clip; mat4 model; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 0) out vec4 shade;

void main() {
    gl_Position = world_to_clip * model * vec4(position, 1.0);
    float facing = max(dot(normalize(mat3(model) * normal), vec3(-0.36, 0.48, 0.8)), 0.0);
    shade = vec4(colour.rgb * (0.25 + 0.75 * facing) + 0.3 * pow(facing, 30.0), colour.a);
}
