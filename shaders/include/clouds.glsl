// One sheet of cloud, which the sky shows and the ground is shaded by.

// Over the eye, however high that flies.
const float CLOUD_HEIGHT = 3000.0;

// Above 0 within a cloud. `offset` is from the eye, in life.
float cloud_density(vec2 offset) {
    vec2 place = life_eye.xz + offset, drift = vec2(seconds / 8192.0, 0.0);
    float cover = texture(noise, place / 98304.0 + drift + 0.31).b;
    float billows = texture(noise, place / 24576.0 + 2.0 * drift).a;
    float wisps = texture(noise, place.yx / 6144.0 + 4.0 * drift).a;
    return cover * 0.4 + billows * 0.48 + wisps * 0.15 - 0.62;
}

// How far off the sheet is in a direction. It curves down to the horizon.
float cloud_distance(vec3 direction) {
    return CLOUD_HEIGHT / (max(direction.y, 0.0) + 0.055);
}

// The share of the sun that clouds let by. The eye is always left in the sun, and so is a map that
// is seen whole from far above.
float unclouded(vec3 ground) {
    if (!CLOUDS || least_sun > 0.0) return 1.0;
    vec2 offset = ground.xz * life_scale;
    float strength = smoothstep(1200.0, 4000.0, length(offset)) * smoothstep(9000.0, 5000.0, life_eye.y);
    float density = cloud_density(offset + sun_in_ground.xz * cloud_distance(sun_in_ground));
    return 1.0 - 0.8 * strength * smoothstep(-0.02, 0.14, density);
}
