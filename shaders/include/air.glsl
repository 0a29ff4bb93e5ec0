// The sky's colour, and haze.
#include "space.glsl"

// Per metre.
const vec3 WATER_EXTINCTION = vec3(0.16, 0.075, 0.07);
// What is left of the light that has come down through it.
const vec3 WATER_TINT = vec3(0.45, 0.8, 0.75);

float submerged() {
    return WATER ? eye_in_water : 0.0;
}

// What is seen far off under water.
vec3 murk() {
    return vec3(0.012, 0.06, 0.065) * (sun_light * max(sun_in_ground.y, 0.0) + sky_light);
}

// The horizon's colour carries on below it, so that haze meets the sky with no edge. Air that is less
// than fully `sunlit` lacks the glow round the sun.
vec3 sky_colour(vec3 direction, float sunlit) {
    float toward = dot(direction.xz, to_sun.xz) * inversesqrt(dot(direction.xz, direction.xz) * dot(to_sun.xz, to_sun.xz) + 1e-12);
    // Straight down has no bearing.
    float rise = direction.y + dip * (1.0 - abs(direction.y)), down = min(rise, 0.0) * min(rise, 0.0);
    toward = mix(min(toward, 0.0), toward, sunlit) * (1.0 - down);
    float up = max(rise, 0.0) + 0.02 + 0.5 * down;
    vec2 place = sqrt(clamp(vec2(0.5 - 0.5 * toward, up), 0.0, 1.0));
    vec2 size = vec2(textureSize(sky_table, 0));
    return mix(textureLod(sky_table, (place * (size - 1.0) + 0.5) / size, 0.0).rgb, murk(), submerged());
}

// The mean densities of air and of dust between two heights.
vec2 mean_densities(float from, float to) {
    vec2 low = max(min(from, to), 0.0) / scale_heights;
    vec2 rise = abs(to - from) / scale_heights + 1e-3;
    return exp(-low) * (1.0 - exp(-rise)) / rise;
}

// What is left of a surface's light when it reaches the eye, and what the air adds.
// `place` is in the world, and `height` at true scale.
void haze(vec3 place, float height, out vec3 transmittance, out vec3 inscatter) {
    float away = length(place);
    vec2 densities = mean_densities(true_eye.y, height);
    vec3 depth = air * 0.45 * densities.x + dust * 2.2 * densities.y;
    transmittance = exp(-mix(depth, WATER_EXTINCTION, submerged()) * away * true_scale) * mix(vec3(1.0), WATER_TINT, submerged());
    transmittance *= 1.0 - smoothstep(0.6, 1.0, length(place.xz) / world_end);
    // The nearer air is, the more it shares the shadow that the eye is in.
    inscatter = sky_colour(place / away, mix(1.0, eye_in_sun, transmittance.g)) * (1.0 - transmittance);
    // A model is lit more brightly than a landscape.
    transmittance *= 1.0 + 0.45 * floor_strength;
    if (!SPACE) return;
    vec3 outer_transmittance, outer_inscatter;
    haze_from_space(place, outer_transmittance, outer_inscatter);
    transmittance = mix(transmittance, outer_transmittance, aloft);
    inscatter = mix(inscatter, outer_inscatter, aloft);
}
