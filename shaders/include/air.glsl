// The sky's colour, and haze.

// The horizon's colour carries on below it, so that haze meets the sky with no edge. Air that is less
// than fully `sunlit` lacks the glow round the sun.
vec3 sky_colour(vec3 direction, float sunlit) {
    float toward = dot(direction.xz, to_sun.xz) * inversesqrt(dot(direction.xz, direction.xz) * dot(to_sun.xz, to_sun.xz) + 1e-12);
    toward = mix(min(toward, 0.0), toward, sunlit);
    float up = max(direction.y, 0.0) + 0.02 + 0.5 * min(direction.y, 0.0) * min(direction.y, 0.0);
    vec2 place = sqrt(clamp(vec2(0.5 - 0.5 * toward, up), 0.0, 1.0));
    vec2 size = vec2(textureSize(sky_table, 0));
    return textureLod(sky_table, (place * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

// The mean density between two heights, of a gas that thins by e over `scale_height`.
float mean_density(float from, float to, float scale_height) {
    float low = max(min(from, to), 0.0) / scale_height;
    float rise = abs(to - from) / scale_height + 1e-3;
    return exp(-low) * (1.0 - exp(-rise)) / rise;
}

// What is left of a surface's light when it reaches the eye, and what the air adds.
// `place` is in the world, and `height` in life.
void haze(vec3 place, float height, out vec3 kept, out vec3 added) {
    float away = length(place);
    vec3 depth = air * 0.45 * mean_density(life_eye.y, height, scale_heights.x) + dust * 2.2 * mean_density(life_eye.y, height, scale_heights.y);
    kept = exp(-depth * away * life_scale) * (1.0 - smoothstep(0.6, 1.0, length(place.xz) / world_end));
    // The nearer air is, the more it shares the shadow that the eye is in.
    added = sky_colour(place / away, mix(1.0, eye_in_sun, kept.g)) * (1.0 - kept);
}
