// `ShapeVertex` in src/render/shapes/mesh.rs, and then its instance.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 3) in vec2 uv;
#define FIRST_OF_INSTANCE 4
#include "instance.glsl"

vec3 model_normal() {
    return rotated(normalize(normal / half_size.xyz), rotation);
}

vec3 model_colour() {
    return colour.rgb * mix(vec3(1.0), tint.rgb, colour.a);
}
