#version 450

layout(push_constant) uniform Push { mat4 world_to_clip; vec3 to_sun; float ambient; };

// The vertex's tangent, at location 3, may go unread.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec2 ground_uv;
layout(location = 1) out float light;

void main() {
    gl_Position = world_to_clip * vec4(position, 1.0);
    ground_uv = uv;
    light = ambient + max(dot(normal, to_sun), 0.0);
}
