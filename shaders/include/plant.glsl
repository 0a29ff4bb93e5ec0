// What high quality's meshes and impostors of plants and rocks have in common, so that one can turn into the other.

struct Surroundings {
    // The light that there is from the sun, if nothing near is in its way, and a factor for that from the sky. The
    // haze has dimmed both, and adds the third.
    vec3 sun;
    vec3 sky;
    vec3 inscatter;
    // Relative to the eye.
    vec3 place;
    // How far it has dissolved in, and out.
    vec2 dissolved;
};

#ifdef GL_VERTEX_SHADER
#include "model_push.glsl"

// As in src/render/passes/trees.rs.
const float DISSOLVE = 0.15;

// It takes the shade of the ground under it, and in a desert its colour too.
Surroundings surroundings(vec3 place, float height) {
    vec3 ground = CURVED ? unbent(place) : place * mat3(ground_to_world), transmittance, inscatter;
    Land land = land_at(ground);
    haze(place, true_eye.y + ground.y * true_scale, transmittance, inscatter);
    transmittance *= AIRLESS ? vec3(0.62, 0.64, 0.72) : mix(vec3(1.0), mix(vec3(1.25, 0.8, 0.5), vec3(1.55, 1.1, 1.9), tint.a), land.aridity);
    vec3 sky = under_canopy(land.forest, height * half_size.y * true_scale) * (1.0 - hollow_strength * clamp(land.hollow * 0.9 + 0.08, 0.0, 0.45));
    vec2 dissolved = clamp((length(centre) / half_size.y / (shown + 1e-6) - 1.0) / (2.0 * DISSOLVE) + 0.5, 0.0, 1.0);
    // Where the shadow map is too coarse or has ended, a wood is still dark below its crowns.
    float crowded = land.forest * clamp(1.15 - height, 0.0, 1.0) * smoothstep(300.0, 2500.0, length(ground) * true_scale);
    return Surroundings(sun_light * land.sun * unclouded(ground) * (1.0 - 0.8 * crowded) * transmittance, sky * transmittance, inscatter, place, REFLECTED ? vec2(1.0, 0.0) : dissolved);
}
#else

bool is_dissolved(Surroundings around) {
    float lot = pixel_lots().x;
    return lot >= around.dissolved.x || lot < around.dissolved.y;
}

// `colour` is as it is stored. Leaves are lit from behind too, and glow against the sun.
vec3 lit_plant(Surroundings around, vec3 colour, vec3 normal, float leafiness, vec3 shadow_map_place) {
    vec3 albedo = from_srgb(colour) * 0.8;
    float facing = dot(normal, to_sun), let_by = unshaded(shadow_map_place);
    float front = max(mix(facing, 0.72 * facing + 0.16, leafiness), 0.0);
    float against = pow(max(dot(normalize(around.place), to_sun) * 0.5 + 0.5, 0.0), 4.0);
    vec3 through = vec3(1.15, 1.1, 0.45) * leafiness * (0.08 * max(-facing, 0.0) + 0.5 * against);
    vec3 sun = (front + through) * let_by + leafiness * vec3(0.035, 0.036, 0.016);
    vec3 sky = wall_light + mix(normal.y, 0.4 + 0.6 * normal.y, leafiness) * up_light + side_light.rgb * dot(normal.xz, to_sun.xz);
    // A leaf's wax mirrors a little of the sky and the sun, which is white and not green.
    vec3 sheen = leafiness * albedo.g * (0.1 * around.sky * sky + 0.35 * around.sun * let_by * front * pow(max(dot(normal, normalize(to_sun - normalize(around.place))), 0.0), 6.0));
    return albedo * (around.sun * sun + around.sky * sky) + sheen + around.inscatter;
}
#endif
