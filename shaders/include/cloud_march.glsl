// The layer of clouds.glsl, as it is seen from below. `up` runs from 0 at its base to 1 at its top.

const int CLOUD_STEPS = REFLECTED ? 14 : 32;
// The most density that `cloud_puffs` adds or takes away.
const float PUFFINESS = 0.135;

// A cloud has a flat base, and narrows toward its top.
float cloud_body(vec2 place, float up, float cover, float blur) {
    return cover + cloud_heaps(place, blur) - 0.3 * up * up - 0.7 * max(0.16 - up, 0.0);
}

// Flat noise, drawn out in three different directions, adds up to a solid one.
float cloud_puffs(vec2 place, float up, float blur) {
    float height = up * CLOUD_DEPTH / CLOUD_PERIOD;
    float puffs = cloud_noise(vec2(place.x, place.y + 2.0 * height), 19.0, blur).a;
    puffs += cloud_noise(vec2(place.y, place.x - 2.0 * height), 23.0, blur).a;
    puffs += 0.5 * cloud_noise(vec2(place.x + place.y, 1.5 * height), 47.0, blur).a;
    return (0.8 * puffs - 1.0) * PUFFINESS;
}

// Marches up through the layer, front to back. `direction` is in ground space.
vec3 with_clouds(vec3 sky, vec3 direction) {
    const float STRIDE = 1.0 / float(CLOUD_STEPS);
    float slant = cloud_slant(direction);
    vec2 run = direction.xz * slant;
    // The mip level at which the largest noise has a texel to a pixel, or to a part of a step.
    float footprint = max(CLOUD_BASE * slant * length(fwidth(direction)), 0.2 * STRIDE * CLOUD_DEPTH * length(run));
    float blur = log2(footprint * float(textureSize(noise, 0).x) / CLOUD_PERIOD);
    float opacity = smoothstep(0.005, 0.07, direction.y) * exp(-CLOUD_BASE * slant / 55000.0) * (1.0 - submerged());

    vec2 entry = cloud_place(run * CLOUD_BASE), across = run * CLOUD_DEPTH / CLOUD_PERIOD;
    vec3 sunward = 0.28 * sun_in_ground, light = vec3(0.0);
    float glow = 1.0 + 2.0 * pow(max(dot(direction, sun_in_ground), 0.0), 12.0);
    float cover = cloud_cover(entry), clear = 1.0, last = -0.1;
    for (float up = opacity > 0.0 ? STRIDE : 1.0; up < 1.0 && clear > 0.03; up += STRIDE) {
        // Clear air is crossed with one read a step.
        float body;
        while ((body = cloud_body(entry + across * up, up, cover, blur)) < -0.7 * PUFFINESS && up < 1.0) {
            last = body;
            up += STRIDE;
        }
        vec2 place = entry + across * up;
        float density = body + cloud_puffs(place, up, blur);
        // The mean of what is above 0 since the last step, so that the steps don't show as bands.
        vec2 ends = max(vec2(last, density), 0.0);
        float mean = 0.5 * (ends.x + ends.y) * (ends.x + ends.y) / (abs(last) + abs(density) + 1e-6);
        last = density;
        if (mean == 0.0) continue;

        place += sunward.xz * CLOUD_DEPTH / CLOUD_PERIOD;
        float in_the_way = cloud_body(place, up + sunward.y, cover, blur) + 0.7 * (density - body);
        float lit = exp(-11.0 * max(in_the_way + 0.4 * mean + 0.035, 0.0)) * mix(0.5, 1.0, ramp(up - 0.15, 0.3));
        float stopped = clear * (1.0 - exp(-0.04 * mean * STRIDE * CLOUD_DEPTH * min(slant, 6.0)));
        light += stopped * (sun_light * (0.055 + 0.08 * up + 0.72 * lit * glow) + sky_light * (1.05 + 0.5 * up));
        clear -= stopped;
    }
    return mix(sky, sky * clear + light, opacity);
}
