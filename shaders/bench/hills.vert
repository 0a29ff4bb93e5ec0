#version 450

layout(push_constant) uniform HillsPush {
    mat4 to_clip;
};

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec3 tangent;
layout(location = 0) out vec3 out_colour;

// Every input shows in the colour, so that none can go unread or be misread unseen.
void main() {
    gl_Position = to_clip * vec4(position, 1.0);
    vec3 paint = vec3(0.3 + 0.6 * uv.x, 0.65 + 0.3 * tangent.y, 0.2 + 0.5 * uv.y);
    out_colour = paint * (0.3 + max(dot(normal, vec3(-0.577, 0.577, 0.577)), 0.0));
}
