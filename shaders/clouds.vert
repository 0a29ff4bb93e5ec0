#version 450
#include "frame.glsl"
#include "clouds.glsl"

layout(location = 0) out vec3 out_ray;

// One triangle that covers the picture, as near as any cloud can be. What is nearer still hides it before it is shaded.
void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0.0, 1.0);
    out_ray = (clip_to_direction * gl_Position).xyz;
    float nearest = max(max(0.9 * cloud_layer.x, -cloud_layer.x - CLOUD_DEPTH), NEAREST_CLOUD) / true_scale;
    vec4 corner = to_clip * vec4(normalize((clip_to_direction * vec4(1.0, 1.0, 0.0, 1.0)).xyz) * nearest, 1.0);
    gl_Position.z = min(corner.z / corner.w, 1.0);
}
