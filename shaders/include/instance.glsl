// `ModelInstance` in src/render/passes/models.rs, which starts at the location FIRST_OF_INSTANCE.
layout(location = FIRST_OF_INSTANCE) in vec3 centre;
layout(location = FIRST_OF_INSTANCE + 1) in vec4 tint;
layout(location = FIRST_OF_INSTANCE + 2) in vec4 rotation;
layout(location = FIRST_OF_INSTANCE + 3) in vec4 half_size;

vec3 rotated(vec3 v, vec4 by) {
    return v + 2.0 * cross(by.xyz, cross(by.xyz, v) + by.w * v);
}

// From its mesh to the world, relative to the eye.
vec3 placed(vec3 point) {
    return centre + rotated(point * half_size.xyz, rotation);
}
