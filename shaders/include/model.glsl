// `ShapeVertex` and `ModelInstance` in src/render/shapes/mesh.rs and src/render/passes/models.rs.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec3 centre;
layout(location = 5) in vec4 tint;
layout(location = 6) in vec4 rotation;
layout(location = 7) in vec3 half_size;

vec3 rotated(vec3 v) {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// Relative to the eye.
vec3 model_position() {
    return centre + rotated(position * half_size);
}

vec3 model_normal() {
    return rotated(normalize(normal / half_size));
}

vec3 model_colour() {
    return colour.rgb * mix(vec3(1.0), tint.rgb, colour.a);
}
