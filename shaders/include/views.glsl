// The views that instances are culled for: `CullUniforms` in src/render/passes/cull.rs.

layout(set = 1, binding = 0) uniform CullUniforms {
    // From a place in the world to how far inside each of the frustum's sides it is.
    mat4 to_depths;
    // As cascades.glsl takes them. They are 0 if nothing casts.
    mat4 to_light;
    vec4 cascades[4];
    // The water's normal, and its height along that. The normal is 0 if nothing is reflected.
    vec4 mirror;
    // As bend.glsl takes them.
    vec4 stretch;
    float drop;
};

#include "bend.glsl"

// Each takes a ball in the world, relative to the eye.
bool is_seen(vec3 centre, float radius) {
    return all(greaterThan(to_depths * vec4(centre, 0.0), vec4(-radius)));
}

bool is_reflected(vec3 centre, float radius) {
    float height = dot(unbent(centre), mirror.xyz) - mirror.w;
    return mirror.xyz != vec3(0.0) && height > -radius && is_seen(centre - 2.0 * height * mirror.xyz, radius);
}

bool casts_onto(vec4 cascade, vec3 centre, float radius) {
    vec3 ball = mat3(to_light) * centre * cascade.w + cascade.xyz;
    return cascade.w > 0.0 && length(vec3(ball.xy, min(ball.z, 0.0))) < 1.0 + radius * cascade.w;
}

// A bit for each that it is in: the eye's, the water's, and then the cascades'.
uint views_of(vec3 centre, float radius) {
    uint views = uint(is_seen(centre, radius)) | uint(is_reflected(centre, radius)) << 1;
    for (int i = 0; i < cascades.length(); i++) views |= uint(casts_onto(cascades[i], centre, radius)) << 2 + i;
    return views;
}
