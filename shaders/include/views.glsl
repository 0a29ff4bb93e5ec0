// The views that instances are culled for: `CullUniforms` in src/render/passes/cull.rs.

layout(set = 1, binding = 0) uniform CullUniforms {
    // From a place in the world to how far inside each of the frustum's sides it is.
    mat4 to_depths;
    mat4 to_shadow_map;
    // The water's normal, and its height along that. The normal is 0 if nothing is reflected.
    vec4 mirror;
    // As bend.glsl takes them.
    vec4 stretch;
    float drop;
    // 0 if nothing casts.
    float shadow_radius;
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

bool is_on_shadow_map(vec3 centre, float radius) {
    vec3 clip = (to_shadow_map * vec4(centre, 1.0)).xyz;
    return shadow_radius > 0.0 && max(abs(clip.x), abs(clip.y)) < 1.0 + radius / shadow_radius;
}
