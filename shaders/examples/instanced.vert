#version 450

layout(push_constant) uniform Push { mat4 world_to_clip; };

// Stream 0, for each vertex.
layout(location = 0) in vec3 position;
layout(location = 1) in float brightness;
// Stream 1, for each instance. A mat4 takes four locations.
layout(location = 2) in mat4 transform;
layout(location = 6) in vec4 colour;

layout(location = 0) out vec4 shade;

void main() {
    gl_Position = world_to_clip * transform * vec4(position, 1.0);
    shade = vec4(colour.rgb * brightness, colour.a);
}
